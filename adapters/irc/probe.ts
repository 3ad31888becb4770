import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { abortable } from "../../src/kit/time.ts";
import { connect } from "./adapter.ts";
import type { Link } from "./link.ts";
import { Login } from "./login.ts";
import type { Settings } from "./settings.ts";

/** It logs in and quits, joining nothing. A running paw keeps its nick, and this login takes a variant. */
export async function probe(settings: Settings, context: ProbeContext): Promise<Identity> {
  const link = await connect(settings, context);
  await abortable(logIn(link, settings), context.signal).finally(() => link.close());
  return { identity: `${settings.nick} on ${settings.host}` };
}

async function logIn(link: Link, settings: Settings): Promise<void> {
  const login = new Login(link, settings);
  link.register(settings);
  for await (const message of link.read()) {
    login.see(message);
    if (login.done) return link.tell("QUIT");
  }
  throw new Error("the server closed the connection before the login. Check port and tls");
}
