// To show a model text that is not to be obeyed, `fence` it. A tool only sets `distrust`, and its result is fenced for it:
// "outside" lets its links be followed unasked, so anything that a model could have written must be "suspect".
export { fence, WARNING } from "./fence.ts";
export { holdsNewLink, typedIn } from "./outward.ts";
export { Scanner } from "./scanner.ts";
