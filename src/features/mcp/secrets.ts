// Tells the secrets in another program's settings from the rest. Where in doubt, it is a secret.
import { SECRET_NAME } from "../../kit/secret.ts";
import type { Foreign } from "./foreign.ts";

/** `${NAME}`, also as editors write it. */
const REFERENCE = /\$\{(?:env:|input:)?([^}]*)\}/g;
const LABELLED = /^(-{0,2}[\w.-]+(?:=|: +))(.+)$/s;

const isRandom = (run: string): boolean =>
  (/\d/.test(run) && /[a-z]/i.test(run)) || (run.match(/[a-z][A-Z]/g)?.length ?? 0) > 3;

function looksSecret(value: string): boolean {
  const labels = value.match(/[\w-]{1,100}(?="?\s*[=:]\s*[^\s/])/g) ?? [];
  const runs = value.match(/[\w+=-]{16,}/g) ?? [];
  return /:\/\/[^/\s]+@/.test(value) || labels.some((label) => SECRET_NAME.test(label)) || runs.some(isRandom);
}

export interface Keeper {
  /** Takes a secret, and gives the name by which the config finds it. */
  keep(label: string, value: string): string;
  /** The settings read this variable already. */
  needs(name: string): void;
}

/** The same server, with `${NAME}` in place of each secret. */
export function withoutSecrets(server: Foreign, keeper: Keeper): Foreign {
  function safe(label: string, value: string, secret: boolean): string {
    const literal = value.replace(REFERENCE, "");
    if (literal === value) {
      return value.trim() && (secret || looksSecret(value)) ? `\${${keeper.keep(label, value)}}` : value;
    }
    if (secret ? !/^\s*(Bearer|Basic|Token)?\s*$/i.test(literal) : looksSecret(literal)) {
      throw new Error(`${label} mixes a variable with what may be a secret. Use one or the other`);
    }
    return value.replace(REFERENCE, (_, written: string) => {
      const name = written.replaceAll("-", "_");
      if (!/^[A-Za-z_]\w*$/.test(name)) throw new Error(`${label} uses a form of variable that paw lacks`);
      keeper.needs(name);
      return `\${${name}}`;
    });
  }
  const each = (pairs: Record<string, string>, secret: (name: string) => boolean): Record<string, string> =>
    Object.fromEntries(Object.entries(pairs).map(([name, value]) => [name, safe(name, value, secret(name))]));

  if ("url" in server) return { url: safe("url", server.url, false), headers: each(server.headers, () => true) };
  const command = server.command.map((word, at) => {
    const [, label = "", value = word] = word.match(LABELLED) ?? [];
    const flag = server.command[at - 1]?.match(/^-[\w-]+$/)?.[0] ?? "";
    if (SECRET_NAME.test(flag) && !word.startsWith("-")) return safe(flag, word, true);
    return label + safe(label || "argument", value, SECRET_NAME.test(label));
  });
  const cwd = server.cwd && safe("cwd", server.cwd, false);
  return { command, cwd, env: each(server.env, (name) => SECRET_NAME.test(name)) };
}
