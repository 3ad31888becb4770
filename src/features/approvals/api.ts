export { decide } from "./decide.ts";
export { hasLevel, type Level } from "./levels.ts";
export { listApprovals } from "./records.ts";
export { askOwner } from "./request.ts";
