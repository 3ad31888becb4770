import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction, type Socket } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import type { Config, Configured } from "../../contracts/config.ts";
import { Network, NetworkError, type RequestOptions } from "../../kit/network.ts";
import type { HttpResponse } from "../../kit/response.ts";
import { namesSite, parseSite, type Site, siteOf, siteText } from "../../kit/site.ts";
import { isPublic, isWithin } from "./addresses.ts";
import type { NetworkRules, settings } from "./settings.ts";

export type Resolver = (host: string) => Promise<LookupAddress[]>;

export interface Reach {
  /** `allow_private` counts. That is for owners only. */
  listedPrivate: boolean;
  /** The request holds a secret, which does not cross the internet unencrypted. */
  confidential?: boolean;
}

/** The guard refused an address, so nothing was sent to it. */
export class BlockedError extends Error {}

/** Names that only mean something inside a network, where a proxy could resolve them. */
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|localdomain|internal|lan|home\.arpa)$/;

const unbracketed = (host: string): string => host.replace(/^\[|\]$/g, "");

/** Decides where a URL that a model or a stranger chose may lead. */
export class Guard {
  constructor(
    private readonly rules: NetworkRules,
    private readonly resolve: Resolver = (host) => lookup(host, { all: true, family: rules.family }),
  ) {}

  /** By the domain lists alone. */
  allowsDomain(url: URL): boolean {
    const { host } = siteOf(url);
    const covers = (domain: string): boolean => host === domain || host.endsWith(`.${domain}`);
    const { allow_domains, deny_domains } = this.rules;
    return !deny_domains.some(covers) && (allow_domains.length === 0 || allow_domains.some(covers));
  }

  /** Throws if the URL is refused on its face. It looks nothing up, since a name can itself carry data out. */
  check(url: URL, reach: Reach): void {
    if (url.protocol !== "http:" && url.protocol !== "https:") {
      throw new BlockedError("Only http and https addresses can be fetched.");
    }
    const site = siteOf(url);
    if (!this.allowsDomain(url)) {
      throw new BlockedError(`${site.host} is ruled out by allow_domains or deny_domains under [network].`);
    }
    const address = unbracketed(site.host);
    if (isIP(address) && !this.#permits(address, site, reach)) throw notPublic(site, reach);
  }

  /** The addresses to connect to, and no others. `undefined` when a proxy connects, and so resolves the name again. */
  async admit(url: URL, reach: Reach): Promise<LookupAddress[] | undefined> {
    this.check(url, reach);
    const site = siteOf(url);
    const proxied = getProxyForUrl(url.href) !== "";
    const name = unbracketed(url.hostname);
    const found = isIP(name)
      ? [{ address: name, family: isIP(name) }]
      : await this.resolve(name).catch((error) => {
          // Behind a proxy there is often no name service for the internet.
          if (proxied) return [];
          throw new NetworkError(url.host, false, error);
        });
    const permitted = found.filter(({ address }) => this.#permits(address, site, reach));
    const local = found.length === 0 && LOCAL_NAME.test(site.host) && !this.#named(site, reach);
    if (proxied ? local || permitted.length < found.length : permitted.length === 0) throw notPublic(site, reach);

    const inside = permitted.length > 0 && !permitted.some(({ address }) => isPublic(address));
    if (reach.confidential && url.protocol === "http:" && !inside) {
      throw new BlockedError("A secret is not sent over the internet unencrypted. Use https.");
    }
    return proxied ? undefined : permitted;
  }

  /** One request, with no redirects, on a connection of its own that ends with the body. */
  async request(url: URL, options: RequestOptions, reach: Reach): Promise<HttpResponse> {
    const addresses = await this.admit(url, reach);
    options.signal?.throwIfAborted();
    const network = new Network({ family: this.rules.family, lookup: addresses && pinnedTo(addresses) });
    try {
      const response = await network.request(url.href, options);
      response.body.once("close", () => void network.close());
      return response;
    } catch (error) {
      await network.close();
      throw error;
    }
  }

  /** A bare connection to the host and port of an https URL, for a program that speaks over it by itself. */
  async connect(url: URL, reach: Reach, signal: AbortSignal): Promise<Socket> {
    const addresses = await this.admit(url, reach);
    signal.throwIfAborted();
    const network = new Network({ family: this.rules.family, lookup: addresses && pinnedTo(addresses) });
    return network.connect({ host: unbracketed(url.hostname), port: siteOf(url).port, tls: false }, signal);
  }

  #named(site: Site, { listedPrivate }: Reach): boolean {
    return listedPrivate && this.rules.allow_private.some((entry) => namesSite(entry, site));
  }

  #permits(address: string, site: Site, reach: Reach): boolean {
    if (isPublic(address) || this.#named(site, reach)) return true;
    const holds = (entry: string): boolean => {
      const { host, port = site.port } = parseSite(entry) ?? { host: entry };
      return port === site.port && isWithin(address, unbracketed(host));
    };
    return reach.listedPrivate && this.rules.allow_private.some(holds);
  }
}

/** For another feature, whose type of config does not know these keys, though every config has them. */
export const guardOf = (config: Config): Guard => new Guard((config as Configured<typeof settings>).network);

function notPublic(site: Site, { listedPrivate }: Reach): BlockedError {
  const fix = listedPrivate
    ? "The owner can list it in allow_private under [network]."
    : "Only the public web is open.";
  return new BlockedError(`${siteText(site)} is a private or reserved address. ${fix}`);
}

/** A second look-up could get another answer than the one that was checked. */
const pinnedTo =
  (addresses: LookupAddress[]): LookupFunction =>
  (_host, { all }, answer) =>
    setImmediate(() => answer(null, all ? addresses : (addresses[0]?.address ?? ""), addresses[0]?.family));
