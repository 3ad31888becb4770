// `paw init`: gathers a plan from questions or flags, and only then writes anything.
import { CommandError } from "../../contracts/errors.ts";
import type { Printed } from "../../contracts/feature.ts";
import { type Plan, save } from "../../contracts/setup/save.ts";
import { AnswerError, tableAt } from "../../contracts/setup/site.ts";
import { typesOn } from "../../contracts/setup/subject.ts";
import { errorMessage } from "../../kit/errors.ts";
import { Network } from "../../kit/network.ts";
import { reloadDaemon } from "../call-daemon.ts";
import type { Invocation } from "../invocation.ts";
import { type HomeSite, homeSite } from "./home-site.ts";
import { planFromFlags } from "./unattended.ts";
import { Flags, ownerOf, wishesOf } from "./wishes.ts";

export async function init(invocation: Invocation): Promise<Printed | undefined> {
  const flags = Flags.parse(invocation.flags);
  const site = homeSite(invocation.catalog, invocation.file);
  const family = tableAt(site.written, "network")?.family;
  const session = { site, flags, network: new Network({ family: family === 4 || family === 6 ? family : undefined }) };
  const asks = process.stdin.isTTY && process.stdout.isTTY && !flags.yes && !flags.json;
  if (!asks && !(flags.provider ?? flags.model ?? flags.channel ?? flags.owner ?? flags.service))
    throw nothingToDo(site);

  const wishes = await wishesOf(site, flags);
  const withOwner = (plan: Plan): Plan => ({ ...plan, owner: ownerOf(site, flags, plan.channel?.subject.name) });
  if (asks) {
    const [{ interview }, { finish }] = await Promise.all([import("./interview.ts"), import("./finish.ts")]);
    const plan = withOwner(await interview(session, wishes));
    await finish(invocation, session, plan, await commit(site, plan));
    return undefined;
  }
  const saved = await commit(site, withOwner(await planFromFlags(session, wishes)));
  const applied = await reloadDaemon(site.home);
  if (!flags.service) return { data: saved.data, text: `${saved.text}\n${applied}` };
  const { installService } = await import("../service/install.ts");
  const service = await installService(invocation.catalog, { file: invocation.file }).catch((error) => {
    throw new CommandError(`${saved.text}\n${errorMessage(error)}`);
  });
  return { data: { ...saved.data, service: service.data }, text: `${saved.text}\n${service.text}` };
}

async function commit(site: HomeSite, plan: Plan): Promise<Printed & { data: object }> {
  // It takes a moment, and a signal in the middle would leave a secret without its config.
  const ignore = (): void => {};
  process.on("SIGINT", ignore).on("SIGTERM", ignore);
  const secrets = await save(site, plan).finally(async () => {
    await site.close();
    process.off("SIGINT", ignore).off("SIGTERM", ignore);
  });
  const model = plan.provider && `${plan.provider.subject.name}/${plan.model}`;
  const lines = [`Saved ${site.file}.`, secrets.length > 0 && `Stored in the vault: ${secrets.join(", ")}.`];
  return {
    data: { file: site.file, model, channel: plan.channel?.subject.name, owner: plan.owner, secrets },
    text: lines.filter(Boolean).join("\n"),
  };
}

const nothingToDo = (site: HomeSite): AnswerError =>
  new AnswerError(
    [
      "paw init asks questions only on a terminal. Say what to set up, such as:",
      "  OPENAI_API_KEY=… TELEGRAM_BOT_TOKEN=… paw init --provider openai --channel telegram",
      `Providers: ${typesOn(site, "providers").join(", ")}`,
      `Channels: ${typesOn(site, "channels").join(", ")}`,
    ].join("\n"),
  );
