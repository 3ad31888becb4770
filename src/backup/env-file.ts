import { existsSync, readFileSync } from "node:fs";
import { decodeText } from "../kit/decode.ts";

export const ENV_FILE = ".env";

export const readEnvFile = (file: string): string => (existsSync(file) ? decodeText(readFileSync(file)) : "");

/** Parts the lines that set one of `names` from the rest. One that is commented out may still hold a key, and counts. */
export function splitEnv(text: string, names: string[]): { named: string; rest: string } {
  let [named, rest] = ["", text];
  for (const name of names) {
    const value = `(?:"[^"]*"|'[^']*'|\`[^\`]*\`)?`;
    rest = rest.replace(
      new RegExp(`^[ \\t#]*(?:export[ \\t]+)?${name}[ \\t]*=[ \\t]*${value}.*\\r?\\n?`, "gm"),
      (line) => {
        named += `${line.trimEnd()}\n`;
        return "";
      },
    );
  }
  return { named, rest };
}
