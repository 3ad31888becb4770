// What a skill was granted, for other features. Load this through `import()`, when it is first needed.
export { grantOnSet } from "./granting.ts";
export { forgetSkill, reservedSecrets } from "./grants.ts";
export { brief } from "./instructions.ts";
export { readiness } from "./readiness.ts";
export { fillFor, fillKeys, type GrantedSecret, secretsOf } from "./secrets.ts";
export type { Lack } from "./types.ts";
