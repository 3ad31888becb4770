// For any URL that the config did not name. Load this through `import()`, when it is first needed.
export { readDocument } from "./document.ts";
export { follow } from "./follow.ts";
export { BlockedError, Guard, guardOf, type Reach } from "./guard.ts";
export { hitsIn, pageIn } from "./results.ts";
export { search } from "./search.ts";
/** The keys under `[network]` are in every config, since this feature is always there. */
export { type NetworkRules, settings as webSettings } from "./settings.ts";
