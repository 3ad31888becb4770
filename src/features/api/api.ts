export { OWNER } from "./hub.ts";
