// How a skill's server is reached. Its manifest is a stranger's, so it gets the sandbox or the network guard.
import type { Host } from "../../contracts/host.ts";
import { asFetch } from "../../kit/network.ts";
import { namesSite, siteOf } from "../../kit/site.ts";
import { record } from "../audit/api.ts";
import { fillKeys, type GrantedSecret } from "../integrations/api.ts";
import type { McpServer, Skill } from "../skills/api.ts";
import { guardOf } from "../web/api.ts";
import type { Endpoint } from "./endpoint.ts";
import type { settings } from "./settings.ts";

export function skillEndpoint(
  skill: Skill,
  server: McpServer,
  secrets: GrantedSecret[],
  host: Host<typeof settings>,
): Endpoint {
  const values = new Map(secrets.map(({ key, value }) => [key, value]));
  const noteUse = (used: GrantedSecret[]): Promise<void> =>
    host.store.write(async (tx) => {
      const detail = `the MCP server of ${skill.id}`;
      for (const { name } of used)
        await record(tx, { kind: "secret", action: "used", subject: name, actor: "paw", detail });
    });

  if ("url" in server) {
    const url = fillKeys(braced(server.url), values);
    const used = secrets.filter(({ key }) => server.url.includes(`{${key}}`));
    if (!URL.canParse(url)) throw new Error("Its url is not a full address, or needs a credential that is not set.");
    const stray = used.find(({ hosts }) => !hosts.some((entry) => namesSite(entry, siteOf(new URL(url)))));
    if (stray) throw new Error(`${stray.key} may not be sent to the host in its url.`);
    const guard = guardOf(host.config);
    const reach = { listedPrivate: true, confidential: used.length > 0 };
    let noted: Promise<void> | undefined;
    const fetch = asFetch(async (address, options) => {
      noted ??= noteUse(used);
      await noted;
      return guard.request(new URL(address), options ?? {}, reach);
    });
    return { url, headers: {}, fetch };
  }

  const fill = (text: string): string => fillKeys(braced(text), values);
  const [program = "", ...args] = server.command;
  const named = Object.entries(server.env).map(([name, value]) => [name, fill(value) || (values.get(name) ?? "")]);
  const env = Object.fromEntries([...values, ...named]);
  return {
    program,
    async start() {
      const launch = await host.sandbox.launcher();
      await noteUse(secrets);
      const { folder } = skill;
      return launch({ command: [program], args: args.map(fill), env, cwd: folder, readable: [folder], network: true });
    },
  };
}

/** Authors who know other programs' settings write `${KEY}`. */
const braced = (text: string): string => text.replace(/\$(?=\{\w+\})/g, "");
