import type { ChatCommand } from "./command.ts";
import type { FeatureParts, Job } from "./feature.ts";
import type { HttpRoute } from "./http.ts";
import type { Tool } from "./tool.ts";

/** All that the features have set up, in catalog order. It is complete before any message is handled. */
export class Registry {
  readonly features: FeatureParts[] = [];
  readonly commands: ChatCommand[] = [];
  readonly tools: Tool[] = [];
  readonly jobs: Job[] = [];
  readonly #inUse = new Map<string, () => Promise<boolean>>();

  add(parts: FeatureParts, name = ""): void {
    if (parts.inUse) this.#inUse.set(name, parts.inUse);
    this.features.push(parts);
    addNamed(this.commands, parts.commands);
    addNamed(this.tools, parts.tools);
    addNamed(this.jobs, parts.jobs);
  }

  /** One that cannot tell counts as in use, so that its page is there to show the trouble. */
  async unused(): Promise<string[]> {
    const names: string[] = [];
    for (const [name, inUse] of this.#inUse) if (!(await inUse().catch(() => true))) names.push(name);
    return names;
  }

  get routes(): HttpRoute[] {
    return this.features.flatMap(({ routes = [] }) => routes);
  }

  async authenticate(token: string): Promise<boolean> {
    for (const { authenticate } of this.features) if (await authenticate?.(token)) return true;
    return false;
  }
}

function addNamed<T extends { name: string }>(known: T[], additions: T[] = []): void {
  for (const addition of additions) {
    if (known.some(({ name }) => name === addition.name)) throw new Error(`two features define "${addition.name}"`);
    known.push(addition);
  }
}
