// The SDK is an optional peer, so the little that paw uses of it is typed here.
import type { ChildProcess } from "node:child_process";
import { type Finding, needsPackage } from "../../src/contracts/doctor.ts";
import { findPeer, installHint } from "../../src/kit/peer.ts";

export const PACKAGE = "@anthropic-ai/claude-agent-sdk";

export type Permission = { behavior: "allow"; updatedInput: unknown } | { behavior: "deny"; message: string };

export interface Options {
  cwd: string;
  env: NodeJS.ProcessEnv;
  model?: string;
  sessionId?: string;
  resume?: string;
  systemPrompt: { type: "preset"; preset: "claude_code"; append: string; snapshot: boolean };
  thinking?: { type: "disabled" };
  effort?: "low" | "medium" | "high";
  permissionMode: "default";
  settingSources: [];
  mcpServers: Record<string, { command: string; args: string[]; env: Record<string, string>; alwaysLoad: boolean }>;
  strictMcpConfig: boolean;
  disallowedTools: string[];
  verbatimPrompts: boolean;
  includePartialMessages: boolean;
  canUseTool(name: string, input: unknown): Promise<Permission>;
  spawnClaudeCodeProcess(launch: { command: string; args: string[]; env: NodeJS.ProcessEnv }): ChildProcess;
}

export interface Query extends AsyncIterable<unknown> {
  initializationResult(): Promise<unknown>;
  interrupt(): Promise<unknown>;
}

export interface Sdk {
  query(parameters: { prompt: AsyncIterable<unknown>; options: Options }): Query;
}

export async function loadSdk(home: string): Promise<Sdk> {
  const address = findPeer(PACKAGE, home);
  if (!address) throw new Error(`The Claude Agent SDK is not installed. ${installHint(PACKAGE, home)}`);
  return import(address);
}

export const examine = ({ subject, home }: { subject: string; home: string }): Finding[] => [
  needsPackage(subject, PACKAGE, home),
];
