import type { ChatCommand } from "./command.ts";
import type { FeatureParts, Job } from "./feature.ts";
import type { HttpRoute } from "./http.ts";
import type { Tool } from "./tool.ts";

type Hooks = Required<Omit<FeatureParts, "commands" | "tools" | "jobs" | "routes" | "inUse">>;

/** All that the features have set up, in catalog order. It is complete before any message is handled. */
export class Registry {
  readonly commands: ChatCommand[] = [];
  readonly tools: Tool[] = [];
  readonly jobs: Job[] = [];
  readonly routes: HttpRoute[] = [];
  readonly #features: Partial<Hooks>[] = [];
  #hooks: { [Name in keyof Hooks]?: Hooks[Name][] } = {};
  readonly #inUse = new Map<string, () => Promise<boolean>>();

  add(parts: FeatureParts, name = ""): void {
    if (parts.inUse) this.#inUse.set(name, parts.inUse);
    this.#features.push(parts);
    this.#hooks = {};
    this.routes.push(...(parts.routes ?? []));
    addNamed(this.commands, parts.commands);
    addNamed(this.tools, parts.tools);
    addNamed(this.jobs, parts.jobs);
  }

  /** Those of this name, from the features that have one. */
  hooks<Name extends keyof Hooks>(name: Name): Hooks[Name][] {
    const known: { [Each in Name]?: Hooks[Each][] } = this.#hooks;
    known[name] ??= this.#features.flatMap((parts) => parts[name] ?? []);
    return known[name];
  }

  /** One that cannot tell counts as in use, so that its page is there to show the trouble. */
  async unused(): Promise<string[]> {
    const names: string[] = [];
    for (const [name, inUse] of this.#inUse) if (!(await inUse().catch(() => true))) names.push(name);
    return names;
  }

  async authenticate(token: string): Promise<boolean> {
    for (const authenticate of this.hooks("authenticate")) if (await authenticate(token)) return true;
    return false;
  }
}

function addNamed<T extends { name: string }>(known: T[], additions: T[] = []): void {
  for (const addition of additions) {
    if (known.some(({ name }) => name === addition.name)) throw new Error(`two features define "${addition.name}"`);
    known.push(addition);
  }
}
