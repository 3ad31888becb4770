import type { ComponentChildren, VNode } from "preact";
import { Badge, Card, Empty, Loaded, Loading, Notice, Row, Stat, type Tone } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { Off } from "../../web/ui/off.tsx";
import { textOf } from "../../web/ui/values.tsx";
import { type Account, currenciesOf, type Holding, type Order, type Overview, PATH } from "./types.ts";
import { outcomeText, termsText } from "./wording.ts";

const STATES: Record<Order["state"], [Tone, string]> = {
  sending: ["warn", "not confirmed"],
  open: ["info", "open"],
  filled: ["good", "filled"],
  canceled: ["quiet", "canceled"],
  failed: ["bad", "not placed"],
};

/** Intl reads a decimal in a string exactly. */
const format = (decimal: string, options: Intl.NumberFormatOptions): string =>
  new Intl.NumberFormat(undefined, options).format(decimal as `${number}`);

const exact = (decimal: string): string => format(decimal, { maximumFractionDigits: 18 });

/** To the cent, but a figure below 1 keeps its first digits. */
function shown(decimal: string, signDisplay: "auto" | "exceptZero" = "auto"): string {
  const cents = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return format(decimal, { signDisplay, ...(/^-?0\.\d{3}/.test(decimal) ? { maximumSignificantDigits: 4 } : cents) });
}

export function Page(): VNode {
  return (
    <Loaded resource={useResource<Overview | null>(PATH, "trading")}>
      {(overview) =>
        overview ? (
          <Trading overview={overview} />
        ) : (
          <Off
            name="Trading"
            about="Have your agents buy and sell on an exchange. It starts on paper, with no real money."
            lines={["[trading]", 'exchange = "coinbase"', 'pairs = ["BTC/USD"]']}
            note={
              <>
                It needs the ccxt library: <code>paw doctor</code> then prints the command that installs it.
              </>
            }
          />
        )
      }
    </Loaded>
  );
}

function Trading({ overview }: { overview: Overview }): VNode {
  const { mode, venue, today_usd, max_daily_usd, max_trade_usd, positions, closed, orders } = overview;
  const account = useResource<Account>(`${PATH}/account`, "trading").data;
  return (
    <>
      {positions.map(
        ({ id, pair, problem }) =>
          problem && (
            <Notice key={id} tone="bad" title={`Position ${id} in ${pair} is not protected.`}>
              {problem}
            </Notice>
          ),
      )}
      <dl class="stats">
        <Stat label="Mode" value={mode === "live" ? "Live" : "Paper"} tone={mode === "live" ? "warn" : undefined} />
        <Stat label="Traded today" value={`$${shown(today_usd)}`} />
        <Stat label="Cap per day" value={`$${shown(max_daily_usd)}`} />
        <Stat label="Cap per trade" value={`$${shown(max_trade_usd)}`} />
      </dl>
      <List title="Positions" empty={<Empty title="No open positions">Ask your agent to buy something.</Empty>}>
        {positions.map((holding) => (
          <Position key={holding.id} holding={holding} mark={account?.marks[holding.id]} />
        ))}
      </List>
      <List title="Balances" action={<span class="detail">{venue}</span>} empty={<NoBalances account={account} />}>
        {account?.balances.map(({ currency, free, total }) => (
          <Row key={currency} title={currency} detail={free !== total && `${exact(free)} free`}>
            {exact(total)}
          </Row>
        )) ?? []}
      </List>
      <List title="Closed positions">
        {closed.map((holding) => (
          <Position key={holding.id} holding={holding} />
        ))}
      </List>
      <List title="History">
        {orders.map((order) => (
          <OrderRow key={order.id} order={order} />
        ))}
      </List>
    </>
  );
}

interface ListProps {
  title: string;
  action?: ComponentChildren;
  /** Without it, an empty list is left out. */
  empty?: VNode;
  children: VNode[];
}

function List({ title, action, empty, children }: ListProps): VNode | null {
  const content = children.length > 0 ? <ul class="rows">{children}</ul> : empty;
  return content ? (
    <Card title={title} action={action}>
      {content}
    </Card>
  ) : null;
}

function NoBalances({ account }: { account?: Account }): VNode {
  if (!account) return <Loading />;
  return <Empty title="No balances">{account.problem ?? "The account is empty."}</Empty>;
}

function Position({ holding, mark }: { holding: Holding; mark?: Account["marks"][string] }): VNode {
  const { id, mode, pair, state, cause, held, entry, stop_loss, take_profit, realized, problem } = holding;
  const { base, quote } = currenciesOf(pair);
  const closed = state === "closed";
  const profit = closed ? realized : mark?.unrealized;
  const facts = [
    `${mode} ${id}`,
    entry ? `bought at ${shown(entry)}` : "not filled yet",
    mark && `now ${shown(mark.price)}`,
    !closed && (stop_loss ? `stop-loss ${exact(stop_loss)}` : "no stop-loss"),
    !closed && take_profit && `take-profit ${exact(take_profit)}`,
    closed && (problem ?? (cause !== "close" && cause)),
  ];
  return (
    <Row title={closed || !entry ? pair : `${exact(held)} ${base}`} detail={facts.filter(Boolean).join(" · ")}>
      {state === "closing" && <Badge tone="warn">closing</Badge>}
      {profit && (
        <Badge tone={profit.startsWith("-") ? "bad" : "good"}>
          {shown(profit, "exceptZero")} {quote}
        </Badge>
      )}
    </Row>
  );
}

function OrderRow({ order }: { order: Order }): VNode {
  const { id, mode, cause, state, created_at } = order;
  const [tone, label] = STATES[state];
  const facts = [textOf(created_at, "datetime"), `${mode} ${id}`, cause, outcomeText(order)];
  return (
    <Row
      title={termsText(order).replace(/^./, (first) => first.toUpperCase())}
      detail={facts.filter(Boolean).join(" · ")}
    >
      <Badge tone={tone}>{label}</Badge>
    </Row>
  );
}
