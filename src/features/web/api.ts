// For any URL that the config did not name. Load this through `import()`, when it is first needed.
export { readStart } from "./body.ts";
export { readDocument } from "./document.ts";
export { type Arrival, follow, RedirectError, type WebRequest } from "./follow.ts";
export { BlockedError, Guard, type Reach, type Resolver } from "./guard.ts";
export { hitsIn, pageIn } from "./results.ts";
export { search } from "./search.ts";
/** A feature that makes a `Guard` puts `network` among its own settings. */
export { type NetworkRules, settings as webSettings } from "./settings.ts";
