import type { Network } from "../kit/network.ts";
import { findPeer, installHint } from "../kit/peer.ts";
import type { Sandbox } from "../kit/sandbox/index.ts";
import { findProgram } from "../kit/sandbox/program-files.ts";
import type { AdapterDefinition } from "./adapter.ts";
import type { Configured, Environment, Settings } from "./config.ts";
import type { Store } from "./store.ts";

/** One line of `paw doctor`. A "fail" does not work; a "warn" works, but is risky or will stop working. */
export type Finding =
  | { level: "ok" | "skip"; subject: string; message: string }
  | { level: "warn" | "fail"; subject: string; message: string; fix: string };

export interface DoctorContext<S extends Settings = Settings> {
  config: Configured<S>;
  configFile: string;
  home: string;
  adapters: AdapterDefinition[];
  environment: Environment;
  sandbox: Sandbox;
  /** For reading. Absent while there is no database with this version's tables. */
  store?: Store;
  /** Absent with `--offline`. */
  network?: Network;
  signal: AbortSignal;
}

export const ok = (subject: string, message: string): Finding => ({ level: "ok", subject, message });
export const skip = (subject: string, message: string): Finding => ({ level: "skip", subject, message });

export function warn(subject: string, message: string, fix: string): Finding {
  return { level: "warn", subject, message, fix };
}

export function fail(subject: string, message: string, fix: string): Finding {
  return { level: "fail", subject, message, fix };
}

/** Takes an error's text apart: its first sentence is the cause, and the rest, or else `fallback`, the fix. */
export function explain(text: string, fallback: string): [message: string, fix: string] {
  const [, message, fix] = text.match(/^((?:[^()]|\([^()]*\))+?)\. (.+)$/s) ?? [];
  return [message ?? text.replace(/\.$/, ""), fix ?? fallback];
}

/** For a package that paw does not install by itself, once the config calls for it. */
export function needsPackage(subject: string, name: string, home: string): Finding {
  if (findPeer(name, home)) return ok(subject, `${name} is installed`);
  return fail(subject, `${name} is not installed`, installHint(name, home));
}

export function needsProgram(subject: string, name: string, fix: string, searchPath = process.env.PATH): Finding {
  const file = findProgram(name, searchPath);
  return file ? ok(subject, `runs ${file}`) : fail(subject, `${name} was not found`, fix);
}
