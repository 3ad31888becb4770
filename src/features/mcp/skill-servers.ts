import type { Host } from "../../contracts/host.ts";
import type { ToolSource } from "../../contracts/tool.ts";
import { errorMessage } from "../../kit/errors.ts";
import { fingerprint } from "../../kit/secret.ts";
import { SECOND } from "../../kit/time.ts";
import { type GrantedSecret, readiness, secretsOf } from "../integrations/api.ts";
import type { McpServer, Skill } from "../skills/api.ts";
import { LIMITS, overlap, prefixOf, serverNameOf, type settings } from "./settings.ts";
import { skillEndpoint } from "./skill-endpoint.ts";
import { Source } from "./source.ts";

/** The command line revokes without a word to the daemon, so the grants are read again this often. */
const RECHECK_MS = 5 * SECOND;

interface Running {
  skill: Skill;
  secrets: GrantedSecret[];
  mark: string;
  source: Source;
}

/** The servers that skills bring. One is replaced when its skill or what it was granted changes. */
export class SkillServers {
  /** By the skill's id. */
  readonly #running = new Map<string, Running>();
  readonly #warned = new Set<string>();
  #recheck: NodeJS.Timeout | undefined;

  constructor(private readonly host: Host<typeof settings>) {}

  of(skills: Skill[]): ToolSource[] {
    const taken = Object.keys(this.host.config.mcp);
    return skills.flatMap((skill): ToolSource[] => {
      const { id, mcp } = skill;
      if (!mcp) return [];
      const name = serverNameOf(id);
      const rival = taken.find((other) => overlap(name, other));
      if (rival) {
        const warning = `the MCP server of the skill ${id} is left out, as its name is too like ${rival}`;
        if (!this.#warned.has(warning)) this.host.log.warn(warning);
        this.#warned.add(warning);
        return [];
      }
      taken.push(name);
      const known: ToolSource["known"] = () => this.#running.get(id)?.source.known() ?? [];
      const list: ToolSource["list"] = async (signal) => (await this.#current(name, skill, mcp)).list(signal);
      return [{ name: `${prefixOf(name)}*`, risk: "external", known, list }];
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#recheck);
    await Promise.all([...this.#running.values()].map(({ source }) => source.close()));
  }

  /** Stops each server that holds a secret which it would not be given now, even in the middle of a call. */
  async #stopRevoked(): Promise<void> {
    for (const [id, running] of this.#running) {
      if (running.secrets.length === 0) continue;
      try {
        const granted = new Set((await secretsOf(this.host, running.skill)).map((secret) => JSON.stringify(secret)));
        const stands = running.secrets.every((secret) => granted.has(JSON.stringify(secret)));
        if (stands || this.#running.get(id) !== running) continue;
        this.#running.delete(id);
        await running.source.close();
      } catch (error) {
        this.host.log.debug(`the grants of the skill ${id} were not checked: ${errorMessage(error)}`);
      }
    }
  }

  async #current(name: string, skill: Skill, server: McpServer): Promise<Source> {
    const { host } = this;
    try {
      const lacks = (await readiness(host))(skill);
      if (lacks.length > 0) throw new Error(lacks.map(({ message }) => message).join(" "));
      const secrets = await secretsOf(host, skill);
      const mark = fingerprint(JSON.stringify([server, skill.folder, skill.pin, secrets]));
      const last = this.#running.get(skill.id);
      if (last?.mark === mark) return last.source;
      const source = new Source(name, skillEndpoint(skill, server, secrets, host), LIMITS, host);
      this.#running.set(skill.id, { skill, secrets, mark, source });
      if (secrets.length > 0) this.#recheck ??= setInterval(() => void this.#stopRevoked(), RECHECK_MS).unref();
      await last?.source.close();
      return source;
    } catch (error) {
      const last = this.#running.get(skill.id);
      this.#running.delete(skill.id);
      await last?.source.close();
      throw new Error(`The MCP server of the skill ${skill.id} cannot be used. ${errorMessage(error)}`);
    }
  }
}
