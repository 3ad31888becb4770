// Runs a program that a skill declares: by its arguments, with no shell, and with that skill's secrets alone.
import { realpathSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, isAbsolute } from "node:path";
import type { Host } from "../../contracts/host.ts";
import type { Effects, ToolContext, ToolOutput } from "../../contracts/tool.ts";
import { isInside, resolveLinks } from "../../kit/paths.ts";
import { findProgram } from "../../kit/sandbox/program-files.ts";
import { shellWord } from "../../kit/text.ts";
import { SECOND } from "../../kit/time.ts";
import { during, record } from "../audit/api.ts";
import type { Skill } from "../skills/api.ts";
import { allGrants, heldBy } from "./grants.ts";
import type { RunInput } from "./inputs.ts";
import { fillKeys, secretsOf } from "./secrets.ts";

const DEFAULT_SECONDS = 120;
const MAX_OUTPUT = 1_000_000;
/** Their whole purpose is to start something else. */
const LAUNCHERS =
  /^((ba|da|z|k|mk|c|tc|fi|a|rba|pw)?sh|nu|busybox|env|xargs|find|[gmn]?awk|sudo|doas|su|nohup|nice|setsid|stdbuf|time|timeout|watch|script|tmux|screen|make|npx|npm|pnpm|yarn|bunx|uvx?|pipx)$/;
/** They run whatever they are handed, so they are handed only the skill's own scripts. */
const INTERPRETERS = /^(python|pypy|node|nodejs|deno|bun|perl|ruby|php|lua|Rscript|osascript)[\d.]*$/;

async function check(host: Host, skill: Skill, { program, args }: RunInput): Promise<string[]> {
  const { id, required_binaries: declared } = skill;
  if (!declared.includes(program) || !/^\w[\w.+-]*$/.test(program)) {
    throw new Error(
      `The skill ${id} can run ${declared.length > 0 ? `only ${declared.join(", ")}, by name` : "no program"}.`,
    );
  }
  const path = findProgram(program, host.environment.get("PATH"));
  if (!path && host.config.sandbox.type !== "docker") throw new Error(`The program ${program} is not on PATH.`);
  const secrets = heldBy(skill, await allGrants(host.store), host).map(({ secret }) => secret);
  if (secrets.length === 0) return secrets;
  const is = (kind: RegExp): boolean =>
    [program, path ? basename(realpathSync(path)) : ""].some((name) => kind.test(name));
  if (is(LAUNCHERS)) throw new Error(`${program} starts other programs, so it gets no credentials. Use exec for it.`);
  const [script = ""] = args;
  if (is(INTERPRETERS) && !(isAbsolute(script) && isInside(skill.folder, await resolveLinks(script)))) {
    throw new Error(
      `With credentials, ${program} runs only this skill's scripts. Begin args with a path in ${skill.folder}.`,
    );
  }
  return secrets;
}

export async function assess(host: Host, skill: Skill, input: RunInput): Promise<Partial<Effects>> {
  const secrets = await check(host, skill, input);
  await host.sandbox.ready();
  const details = `It gets the network${secrets.map((name) => `, {${name}}`).join("")} and the workspace.`;
  return { command: [input.program, ...input.args].map(shellWord).join(" "), outward: true, details };
}

export async function run(
  host: Host,
  skill: Skill,
  input: RunInput,
  { turn, signal }: ToolContext,
): Promise<ToolOutput> {
  await check(host, skill, input);
  const { program, args, stdin = "", timeout = DEFAULT_SECONDS } = input;
  const workspace = host.config.agents[turn.agent]?.workspace;
  if (!workspace) throw new Error(`There is no agent named ${turn.agent}.`);
  await mkdir(workspace, { recursive: true, mode: 0o700 });
  const secrets = await secretsOf(host, skill);
  await host.store.write(async (tx) => {
    for (const { name } of secrets) {
      await record(tx, { kind: "secret", action: "used", subject: name, detail: program, ...during(turn) });
    }
  });
  const env = Object.fromEntries(secrets.map(({ key, value }) => [key, value]));
  // The instructions may name a secret as the manifest does, or as the vault does.
  const values = new Map([...secrets.map(({ name, value }) => [name, value] as const), ...Object.entries(env)]);
  const seconds = Math.min(timeout, host.config.sandbox.max_seconds);
  const { code, how, stdout, stderr } = await host.sandbox.run(
    {
      command: [program],
      args: args.map((word) => fillKeys(word, values)),
      env,
      cwd: workspace,
      writable: [workspace],
      readable: [skill.folder],
      network: true,
    },
    { input: fillKeys(stdin, values), timeoutMs: seconds * SECOND, maxOutput: MAX_OUTPUT, signal },
  );
  const parts = [stdout.trimEnd(), stderr.trimEnd(), `${program} ${how}.`];
  return { text: parts.filter(Boolean).join("\n\n"), failed: code !== 0, distrust: "outside" };
}
