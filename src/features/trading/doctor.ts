import { type DoctorContext, explain, type Finding, fail, needsPackage, ok, warn } from "../../contracts/doctor.ts";
import { errorMessage } from "../../kit/errors.ts";
import type { Network } from "../../kit/network.ts";
import { Redactor } from "../../kit/redactor.ts";
import { dollarRate } from "./caps.ts";
import { PACKAGE } from "./ccxt.ts";
import { Exchange } from "./exchange.ts";
import { canRecover, LiveBroker } from "./live.ts";
import { isWatched, openPositions } from "./records.ts";
import { type settings, type Trading, venueOf } from "./settings.ts";

const SUBJECT = "trading";

export async function examine({ config, home, store, network }: DoctorContext<typeof settings>): Promise<Finding[]> {
  const { trading } = config;
  const stranded = (store ? await openPositions(store) : [])
    .filter((position) => position.mode === "live" && isWatched(position))
    .filter(({ venue }) => venue !== venueOf(trading) || !trading.api_secret)
    .map(({ id, venue }) =>
      warn(
        SUBJECT,
        `nothing watches the exits of live position ${id}`,
        `Set [trading] back to ${venue}, with its keys.`,
      ),
    );
  if (!trading.exchange) return stranded;
  const installed = needsPackage(SUBJECT, PACKAGE, home);
  const tried = installed.level === "ok" && network ? await tryExchange(trading, home, network) : [];
  return [installed, ...tried, ...stranded];
}

async function tryExchange(trading: Trading, home: string, network: Network): Promise<Finding[]> {
  const { mode, pairs, api_key, api_secret, api_password, max_trade_usd, max_daily_usd } = trading;
  const redactor = new Redactor();
  for (const key of [api_key, api_secret, api_password]) redactor.add(key?.reveal() ?? "");
  const exchange = new Exchange(trading, { home, network, redact: (text) => redactor.redact(text) }, mode === "live");
  const venue = venueOf(trading);
  const failure = (error: unknown, fix: string): Finding => fail(SUBJECT, ...explain(errorMessage(error), fix));
  try {
    const recovers = await exchange.use(async (client) => canRecover(client));
    if (mode === "live" && !recovers) {
      return [fail(SUBJECT, `an order on ${venue} could not be found again after a crash`, 'Set mode = "paper".')];
    }
    if (mode === "live") await new LiveBroker({ mode, venue }, exchange).balances();
  } catch (error) {
    return [failure(error, "Check exchange, api_url and the keys under [trading].")];
  }
  const faults: Finding[] = [];
  for (const pair of pairs) {
    await exchange
      .market(pair)
      .then(() => dollarRate(exchange, pair))
      .catch((error) => faults.push(failure(error, `Take ${pair} out of trading.pairs.`)));
  }
  const works = `${mode} on ${venue}, up to $${max_trade_usd} a trade and $${max_daily_usd} a day`;
  return faults.length > 0 ? faults : [ok(SUBJECT, works)];
}
