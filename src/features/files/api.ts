export { atEntry, readEntry, reasonFor, replaceEntry } from "./folder.ts";
export { Reach } from "./reach.ts";
