import type { Adapter, AdapterContext, Limits } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { causes, errorCode } from "../../src/kit/errors.ts";
import { abortable, SECOND } from "../../src/kit/time.ts";
import { Link } from "./link.ts";
import { send } from "./outbound.ts";
import { Nicks, privateChatOf } from "./people.ts";
import { render } from "./render.ts";
import { PING_EVERY_MS, Session } from "./session.ts";
import type { Settings } from "./settings.ts";

const LIMITS: Limits = {
  // Servers count a client's lines whatever their target: a short burst, then one line in two seconds.
  pace: [{ scope: "channel", count: 4, perMs: 8 * SECOND }],
  resendSafeMs: 0,
  stallMs: 4 * PING_EVERY_MS,
};

export async function createAdapter(settings: Settings, context: AdapterContext): Promise<Adapter<string>> {
  const nicks = await Nicks.load(context.state);
  let session: Session | undefined;
  return {
    limits: LIMITS,
    async run() {
      const link = await connect(settings, context);
      session = new Session(link, settings, nicks, context);
      await abortable(session.run(), context.signal).finally(() => link.close());
    },
    render,
    async send(delivery, signal) {
      if (!session?.registered) throw new SendError("retry", "not connected to the IRC server");
      return send(session, nicks, delivery, signal);
    },
    directChat: async (user) => privateChatOf(user),
  };
}

export async function connect(
  settings: Settings,
  { network, signal }: Pick<AdapterContext, "network" | "signal">,
): Promise<Link> {
  const { host, tls, port = tls ? 6697 : 6667 } = settings;
  return new Link(await network.connect({ host, port, tls }, signal).catch(explainTls));
}

function explainTls(error: Error): never {
  const code = errorCode(causes(error).at(-1)) ?? "";
  if (code.startsWith("ERR_SSL")) throw new Error(`${error.message}. If this port has no TLS, set tls = false`);
  if (!/CERT|SIGNATURE/.test(code)) throw error;
  throw new Error(`${error.message}. Check host, or name the server's certificate in NODE_EXTRA_CA_CERTS`);
}
