// The steps of `paw skill install`. They cannot be in api.ts, which the features that they call import in turn.
export { install, setEnabled } from "./changes.ts";
export { prepare } from "./review.ts";
export type { Place } from "./settings.ts";
