// A page's only way out: a SOCKS5 proxy (RFC 1928). Chromium names a host, and the guard resolves it and connects.
import { once } from "node:events";
import { createServer, isIPv6, type Socket } from "node:net";
import { errorMessage } from "../../kit/errors.ts";
import { parseSite, siteOf, siteText } from "../../kit/site.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import type { Guard, Reach } from "../web/api.ts";

const [VERSION, CONNECT, BY_NAME] = [5, 1, 3];
const [GRANTED, REFUSED] = [0, 2];
const CONNECT_MS = 20 * SECOND;
const MAX_CONNECTIONS = 256;
const MAX_FAULTS = 200;
const MAX_MIB = 100;

const reply = (code: number): Buffer => Buffer.from([VERSION, code, 0, 1, 0, 0, 0, 0, 0, 0]);

export class Gate {
  readonly #server = createServer((client) => void this.#serve(client).catch(() => client.destroy()));
  readonly #clients = new Set<Socket>();
  readonly #faults = new Map<string, string>();
  #bytes = 0;

  constructor(
    private readonly guard: Guard,
    private readonly reach: Reach,
    private readonly maxMiB = MAX_MIB,
  ) {}

  /** Resolves to the proxy's address. */
  async open(): Promise<string> {
    this.#server.maxConnections = MAX_CONNECTIONS;
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const address = this.#server.address();
    return `socks5://127.0.0.1:${typeof address === "object" && address?.port}`;
  }

  close(): void {
    this.#server.close();
    for (const client of this.#clients) client.destroy();
  }

  /** Each call of a tool has its own allowance of bytes, which lasts until the next. */
  renew(): void {
    this.#bytes = 0;
  }

  /** Why a request for this address got no connection. Chromium itself is told only that it did not. */
  faultAt(address: string): string | undefined {
    if (this.#spent) return `Pages may transfer ${this.maxMiB} MiB for each call, and that is used up.`;
    return URL.canParse(address) ? this.#faults.get(siteText(siteOf(new URL(address)))) : undefined;
  }

  get #spent(): boolean {
    return this.#bytes > this.maxMiB * 1024 * 1024;
  }

  async #serve(client: Socket): Promise<void> {
    const gone = new AbortController();
    this.#clients.add(client);
    client.on("error", () => {});
    client.once("close", () => {
      this.#clients.delete(client);
      gone.abort();
    });
    const url = await withDeadline(CONNECT_MS, gone.signal, (signal) => destinationOf(client, signal));
    const server = this.#spent ? undefined : await this.#connect(url, gone.signal);
    if (!server) return void client.end(reply(REFUSED)).resume();
    server.on("error", () => client.destroy());
    if (client.destroyed) return void server.destroy();
    client.once("close", () => server.destroy());
    client.write(reply(GRANTED));
    client.pipe(server).pipe(client);
    for (const side of [client, server]) {
      side.on("data", ({ length }: Buffer) => {
        this.#bytes += length;
        if (this.#spent) client.destroy();
      });
    }
  }

  async #connect(url: URL, gone: AbortSignal): Promise<Socket | undefined> {
    const site = siteText(siteOf(url));
    this.#faults.delete(site);
    return withDeadline(CONNECT_MS, gone, (signal) => this.guard.connect(url, this.reach, signal)).catch((error) => {
      if (this.#faults.size >= MAX_FAULTS) this.#faults.clear();
      if (!gone.aborted) this.#faults.set(site, errorMessage(error));
      return undefined;
    });
  }
}

/** Chromium always sends a name, even for an address. */
async function destinationOf(client: Socket, signal: AbortSignal): Promise<URL> {
  const take = async (length: number): Promise<Buffer> => {
    for (;;) {
      const bytes: Buffer | null = client.read(length);
      if (bytes) return bytes;
      await once(client, "readable", { signal });
    }
  };
  const [version, methods] = await take(2);
  if (version !== VERSION || !methods) throw new Error("not SOCKS5");
  await take(methods);
  client.write(Buffer.from([VERSION, 0]));
  const [, command, , kind, length] = await take(5);
  if (command !== CONNECT || kind !== BY_NAME || !length) throw new Error("not a request that Chromium makes");
  const rest = await take(length + 2);
  const name = rest.toString("latin1", 0, length);
  const authority = `${isIPv6(name) ? `[${name}]` : name}:${rest.readUInt16BE(length)}`;
  if (!parseSite(authority)) throw new Error("not a host and a port");
  return new URL(`https://${authority}`);
}
