// `paw skill install` and `paw skill search`.
import { CommandError, EXIT } from "../../contracts/errors.ts";
import { type CliContext, type Printed, textFlag } from "../../contracts/feature.ts";
import { Network } from "../../kit/network.ts";
import { CLI } from "../audit/api.ts";
import * as changes from "./changes.ts";
import * as directories from "./directories.ts";
import { query } from "./inputs.ts";
import { foundText } from "./listing.ts";
import { prepare, reviewText } from "./review.ts";
import type { settings } from "./settings.ts";
import { answered, onTerminal } from "./terminal.ts";
import type { Review } from "./types.ts";

type Context = CliContext<typeof settings>;

const online = (context: Context): Context & directories.Online => ({
  ...context,
  network: new Network(context.config.network),
});

export async function search(context: Context): Promise<Printed> {
  const words = query.safeParse(context.args.join(" "));
  if (!words.success) throw new CommandError("Give the words to search for, in up to 200 characters.", EXIT.usage);
  const data = await directories.search(online(context), words.data, new AbortController().signal);
  return { data, text: foundText(data) };
}

async function askOwner(context: Context, review: Review): Promise<void> {
  if (!onTerminal(context))
    throw new CommandError(`${reviewText(review)}\n\nNothing is installed. To approve this, add --yes.`);
  const { select } = await import("@clack/prompts");
  const options = [
    { value: "no", label: "No" },
    { value: "read", label: "Show me its instructions" },
    { value: "yes", label: "Yes" },
  ];
  process.stdout.write(`${reviewText(review)}\n\n`);
  for (;;) {
    const answer = await answered(select({ message: `Install ${review.skill.id}?`, options }));
    if (answer === "yes") return;
    if (answer === "no") throw new CommandError("Nothing is installed.");
    process.stdout.write(`${review.skill.instructions.replace(/[^\P{C}\n\t]/gu, "\uFFFD")}\n\n`);
  }
}

export async function install(context: Context): Promise<Printed> {
  const { args, flags } = context;
  const agent = flags.enable || flags.agent ? changes.agentNamed(context, textFlag(flags.agent)) : undefined;
  const wanted = { source: args[0] ?? "", as: textFlag(flags.as) };
  const candidate = await prepare(online(context), wanted, { cwd: process.cwd() }, new AbortController().signal);
  const { review } = candidate;
  if (!flags.yes) await askOwner(context, review);
  await changes.install(context, candidate, { actor: CLI }, agent);
  const { id } = review.skill;
  const result = agent
    ? `${id} is installed, and enabled for the agent ${agent}.`
    : `${id} is installed. To give it to an agent: paw skill enable ${id}`;
  return { data: { id, ...review }, text: flags.yes ? `${reviewText(review)}\n\n${result}` : result };
}
