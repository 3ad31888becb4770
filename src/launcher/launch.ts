#!/usr/bin/env node
import { join } from "node:path";
import { homeOf } from "../../config/locate.ts";
import { Chunks } from "./chunks.ts";
import { CODE_CACHE, CodeCache } from "./code-cache.ts";

/** By then the start is over, and V8 has not yet thrown away the code that only it used. */
const SAVE_AFTER_MS = 10_000;

const cache = new CodeCache(join(homeOf(process.env), CODE_CACHE));
if (process.argv.includes("start")) {
  setTimeout(() => cache.save(), SAVE_AFTER_MS).unref();
  process.once("exit", () => cache.save());
}
await new Chunks(new URL("chunks/", import.meta.url), cache).import("./main.js");
