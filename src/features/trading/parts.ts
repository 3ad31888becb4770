import { notInGroups } from "../../contracts/author.ts";
import type { FeatureParts } from "../../contracts/feature.ts";
import { actions } from "./actions.ts";
import { Desk } from "./desk.ts";
import { type TradingHost, venueOf } from "./settings.ts";
import { PATH } from "./types.ts";
import { account, overview, readingTools } from "./views.ts";
import { Watcher } from "./watch.ts";

export function parts(host: TradingHost): FeatureParts {
  const { trading } = host.config;
  // A PEM's body gives the key away without the lines around it.
  for (const line of trading.api_secret?.reveal().match(/^[\w+/=]{16,}$/gm) ?? []) host.conceal(line);
  const desk = new Desk(host);
  const { tools: acting, guard } = actions(desk);
  const tools = [...readingTools(desk), ...acting];
  const { mode, pairs, max_trade_usd, max_daily_usd, dollar_coins } = trading;
  return {
    tools,
    forbids: notInGroups(tools.map(({ name }) => name)),
    guard,
    service: (signal) => host.exclusively("watch", signal, (held) => new Watcher(desk).run(held)),
    shared: async () => ({
      "[trading]": JSON.stringify([venueOf(trading), mode, pairs, max_trade_usd, max_daily_usd, dollar_coins]),
    }),
    routes: [
      { method: "GET", path: PATH, access: "owner", handle: async () => Response.json(await overview(desk)) },
      {
        method: "GET",
        path: `${PATH}/account`,
        access: "owner",
        handle: async () => Response.json(await account(desk)),
      },
    ],
  };
}
