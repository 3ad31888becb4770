import { homeOf } from "../../config/locate.ts";
import type { Printed } from "../contracts/feature.ts";
import { columns, oneLine } from "../kit/text.ts";
import { duration } from "../kit/time.ts";
import { statusOf } from "./call-daemon.ts";

export async function status(): Promise<Printed> {
  const data = await statusOf(homeOf(process.env));
  const { inbound, outbound, dead } = data.queues;
  const rows = [
    ["store", data.store.state, data.store.detail],
    ...Object.entries(data.channels).map(([name, { state, detail }]) => [name, state, oneLine(detail, 500)]),
  ];
  const sections = [
    `paw ${data.version}, up ${duration(Date.now() - data.started_at)}`,
    columns(rows),
    columns(data.nodes.map(({ name, self, holds }) => [self ? "this node" : "node", name, holds.join(" ")])),
    data.config_problem && `The config file was not applied, and the old one stays:\n${data.config_problem}`,
    `Waiting: ${inbound} to answer, ${outbound} to send. Dead letters: ${dead}.${dead > 0 ? " See `paw dead list`." : ""}`,
    columns(
      data.dead_letters.map((letter) => [
        new Date(letter.at).toISOString(),
        letter.conversation,
        oneLine(letter.error, 500),
      ]),
    ),
  ];
  return { data, text: sections.filter(Boolean).join("\n\n") };
}
