// `paw skill new`: asks for what the flags left out, tests the result, and writes it to a folder.
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join, resolve } from "node:path";
import { CommandError, EXIT } from "../../contracts/errors.ts";
import { type CliContext, type Printed, textFlag } from "../../contracts/feature.ts";
import { errorMessage } from "../../kit/errors.ts";
import { Network } from "../../kit/network.ts";
import { describeIssues } from "../../kit/parse.ts";
import { expandHome } from "../../kit/paths.ts";
import { findProgram } from "../../kit/sandbox/program-files.ts";
import { SECOND } from "../../kit/time.ts";
import { writeTree } from "./changes.ts";
import { draft } from "./draft.ts";
import { type Idea, idea as ideaSchema } from "./inputs.ts";
import { answered, onTerminal } from "./terminal.ts";
import { MANIFEST_FILE, SkillError } from "./types.ts";

type Answers = Record<string, unknown>;

const QUESTIONS = {
  id: ["Its id", /^[\p{L}\p{N}][\p{L}\p{M}\p{N}-]{0,63}$/u, "Use letters, digits and -."],
  description: ["What does it do, and when should an agent use it?", /^.{10,500}$/u, "Write 10 to 500 characters."],
  url: ["Its address", /^https?:\/\/\S+$/, "Start with https:// or http://."],
  key: [
    "The name of its credential, such as ACME_TOKEN (empty for none)",
    /^([A-Za-z_]\w*)?$/,
    "Use letters, digits and _.",
  ],
  program: ["The program's name", /^\w[\w.+-]*$/, "Give its name alone, such as jq."],
  instructions: ["Anything else that the agent should know (or nothing)", /^/, ""],
} as const;

async function interview(given: Answers): Promise<Answers> {
  const { select, text } = await import("@clack/prompts");
  const options = [
    { value: "rest", label: "Calls a REST API" },
    { value: "cli", label: "Runs a program" },
    { value: "scraper", label: "Reads web pages" },
  ];
  const starter = given.starter ?? (await answered(select({ message: "What kind of skill?", options })));
  const answers: Answers = { ...given, starter };
  const own =
    starter === "cli" ? (["program"] as const) : starter === "rest" ? (["url", "key"] as const) : (["url"] as const);
  for (const name of ["id", "description", ...own, "instructions"] as const) {
    const [message, form, fix] = QUESTIONS[name];
    const validate = (value = ""): string | undefined => (form.test(value.trim()) ? undefined : fix);
    answers[name] ??= (await answered(text({ message, validate })))?.trim() || undefined;
  }
  return answers;
}

/** A failure here is only reported: the service or the program may be on another machine than the author. */
async function tryOut(
  { starter, url = "", program = "" }: Idea,
  { config }: CliContext,
): Promise<{ ok: boolean; text: string }> {
  if (starter === "cli") {
    const ok = findProgram(program, process.env.PATH) !== undefined;
    return { ok, text: `${program} is ${ok ? "" : "not "}on this machine's PATH.` };
  }
  try {
    const response = await new Network(config.network).request(url, { signal: AbortSignal.timeout(10 * SECOND) });
    response.discard();
    // An API often refuses a request to its base address, and this one has no key.
    return { ok: response.status < (starter === "rest" ? 500 : 400), text: `${url} answers with ${response.status}.` };
  } catch (error) {
    return { ok: false, text: `${errorMessage(error)}.` };
  }
}

export async function create(context: CliContext): Promise<Printed> {
  const { flags, args } = context;
  const given: Answers = { author: userInfo().username, ...flags, id: args[0] };
  const complete = given.id && given.starter && given.description && (given.url ?? given.program);
  const parsed = ideaSchema.safeParse(!complete && onTerminal(context) ? await interview(given) : given);
  if (!parsed.success) {
    const needs = "Without a terminal, give the id, --starter, --description, and --url or --program.";
    throw new CommandError(complete || onTerminal(context) ? describeIssues(parsed.error) : needs, EXIT.usage);
  }
  const idea = parsed.data;
  const manifest = draft(idea);
  const folder = resolve(expandHome(textFlag(flags.out) ?? idea.id));
  const file = join(folder, MANIFEST_FILE);
  if (existsSync(file)) throw new SkillError(`${file} exists already. Name another folder with --out.`);
  await writeTree(folder, [{ path: MANIFEST_FILE, bytes: Buffer.from(manifest), executable: false }]);
  const test = flags.offline ? undefined : await tryOut(idea, context);
  const lines = [
    `Wrote ${file}. It loads, and meets the hub's rules.`,
    ...(test ? [`${test.ok ? "Tested" : "Warning"}: ${test.text}`] : []),
    `Edit its instructions, then: paw skill install ${folder} --enable`,
  ];
  return { data: { id: idea.id, folder, test }, text: lines.join("\n") };
}
