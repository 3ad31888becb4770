// Memories, for code that brings them in from elsewhere.
export { isKnown } from "./records.ts";
export { importAll } from "./transfer.ts";
export { MAX_CONTENT_LENGTH, type Scope } from "./types.ts";
export { isFiller, wordsIn } from "./words.ts";
