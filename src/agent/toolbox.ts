import * as z from "zod";
import { hasRole } from "../contracts/message.ts";
import type { Registry } from "../contracts/registry.ts";
import {
  defineTool,
  type Tool,
  type ToolOutput,
  type ToolSource,
  type ToolSpec,
  type ToolTraits,
} from "../contracts/tool.ts";
import type { Turn } from "../contracts/turn.ts";
import { errorMessage } from "../kit/errors.ts";
import { matchesGlob } from "../kit/text.ts";
import { SECOND, withDeadline } from "../kit/time.ts";
import type { Entry } from "../store/transcript.ts";
import { textTokens } from "./history.ts";
import { search } from "./tool-search.ts";

/** A search goes on without a source that takes longer. */
const SOURCE_PATIENCE_MS = 20 * SECOND;
/** A conversation keeps the schemas of this many tools that it loaded, the latest ones. */
const MAX_LOADED = 20;

/** The tools that a model is shown, and the tokens that they take. */
export interface Offer {
  tools: ToolSpec[];
  tokens: number;
}

/** Which tools a turn may use, and which of them the model is shown. A permitted tool runs whether shown or not. */
export class Toolbox {
  readonly #specs = new WeakMap<Tool, ToolSpec>();
  readonly #tokens = new WeakMap<ToolSpec, number>();
  readonly #finder: Tool = defineTool({
    name: "find_tools",
    description: "You have more tools than these. Load them by keyword or name; with no query, list them.",
    input: z.object({ query: z.string().max(200).optional() }),
    risk: "read",
    onCrash: "rerun",
    run: ({ query = "" }, { turn, signal }) => this.#search(query, turn, signal),
  });

  constructor(private readonly registry: Registry) {}

  all(): (ToolTraits & ToolSpec)[] {
    return this.registry.tools.map((tool) => {
      const { risk, role = "owner", profile = "full" } = tool;
      return { ...this.#specOf(tool), risk, role, profile };
    });
  }

  /** What the turn's tools have to say in the system prompt. */
  async briefings(turn: Turn): Promise<Map<Tool, string>> {
    const briefings = new Map<Tool, string>();
    for (const tool of this.registry.tools) {
      const text = tool.briefing && !this.#refusal(tool, turn) ? await tool.briefing(turn) : undefined;
      if (text) briefings.set(tool, text);
    }
    return briefings;
  }

  /** The core tools come first and never change, which keeps the start of the prompt cacheable. */
  async offered(turn: Turn, entries: readonly Entry[], briefed?: ReadonlyMap<Tool, string>): Promise<Offer> {
    const permitted = this.#permitted(turn);
    const isCore = (tool: Tool): boolean => tool.core ?? briefed?.has(tool) ?? false;
    const onDemand = permitted.filter((tool) => !isCore(tool));
    const names = new Set(entries.flatMap((entry) => (entry.type === "result" && entry.loads) || []).reverse());
    const wanted = [...names].slice(0, MAX_LOADED);
    const isWanted = ({ name }: Tool): boolean => wanted.includes(name);
    const needsSources = onDemand.length === 0 || onDemand.filter(isWanted).length < wanted.length;
    const sources = needsSources ? this.#allowed(await this.#sources(turn), turn) : [];
    const known = this.#allowed(
      sources.flatMap((source) => source.known().filter(isWanted)),
      turn,
    );
    const loaded = onDemand.length + sources.length > 0 ? [this.#finder, ...onDemand.filter(isWanted), ...known] : [];
    const tools = [...permitted.filter(isCore), ...loaded].map((tool) => this.#specOf(tool));
    return { tools, tokens: tools.reduce((sum, spec) => sum + this.#tokensOf(spec), 0) };
  }

  /** All that the turn may use and that is known from the start, and the way to the rest if there is more. */
  async listing(turn: Turn): Promise<{ fixed: ToolSpec[]; finder?: ToolSpec }> {
    const more = this.#allowed(await this.#sources(turn), turn).length > 0;
    return {
      fixed: this.#permitted(turn).map((tool) => this.#specOf(tool)),
      finder: more ? this.#specOf(this.#finder) : undefined,
    };
  }

  /** Of those among `names` that a source has listed. */
  async schemasOf(names: string[], turn: Turn): Promise<ToolSpec[]> {
    const known = names.length > 0 ? (await this.#sources(turn)).flatMap((source) => source.known()) : [];
    const named = known.filter(({ name }) => names.includes(name));
    return this.#allowed(named, turn).map((tool) => this.#specOf(tool));
  }

  /** The tool, or else why this turn cannot have it. A source is asked only for a name that the turn may use. */
  async obtain(name: string, turn: Turn, signal: AbortSignal): Promise<Tool | string> {
    const tool = this.registry.tools.find((each) => each.name === name);
    if (tool) return this.#refusal(tool, turn) ?? tool;
    const sources = await this.#sources(turn);
    if (name === this.#finder.name && this.#onDemand(turn).length + this.#allowed(sources, turn).length > 0)
      return this.#finder;
    const source = sources.find((each) => matchesGlob(each.name, name));
    if (!source) return unknown(name);
    try {
      const refusal = this.#refusal({ ...source, name }, turn);
      return refusal ?? (await source.list(signal)).find((each) => each.name === name) ?? unknown(name);
    } catch (error) {
      signal.throwIfAborted();
      return errorMessage(error);
    }
  }

  speaks(name: string): boolean {
    return this.registry.tools.some((tool) => tool.name === name && tool.speaks);
  }

  async #search(query: string, turn: Turn, signal: AbortSignal): Promise<ToolOutput> {
    const sources = this.#allowed(await this.#sources(turn), turn);
    const faults: string[] = [];
    const listed = sources.map((source) =>
      withDeadline(SOURCE_PATIENCE_MS, signal, (soon) => source.list(soon)).catch((error) => {
        faults.push(`${source.name} could not be searched: ${errorMessage(error)}`);
        return [];
      }),
    );
    const tools = [...this.#onDemand(turn), ...this.#allowed((await Promise.all(listed)).flat(), turn)];
    const found = search(
      tools,
      query,
      sources.map(({ name }) => name),
    );
    return { ...found, text: [found.text, ...faults].join("\n\n") };
  }

  async #sources(turn: Turn): Promise<ToolSource[]> {
    return (await Promise.all(this.registry.hooks("toolSources").map((sources) => sources(turn)))).flat();
  }

  #allowed<T extends ToolTraits>(tools: T[], turn: Turn): T[] {
    return tools.filter((tool) => this.#refusal(tool, turn) === undefined);
  }

  #permitted(turn: Turn): Tool[] {
    return this.#allowed(this.registry.tools, turn);
  }

  #onDemand(turn: Turn): Tool[] {
    return this.#permitted(turn).filter(({ core }) => !core);
  }

  #refusal(tool: ToolTraits, turn: Turn): string | undefined {
    if (!hasRole(turn.caller.role, tool.role ?? "owner") || turn.errand?.system !== undefined)
      return unknown(tool.name);
    for (const forbids of this.registry.hooks("forbids")) {
      const reason = forbids(tool, turn);
      if (reason !== undefined) return `Denied. ${reason}`;
    }
    return undefined;
  }

  #specOf(tool: Tool): ToolSpec {
    const spec = this.#specs.get(tool) ?? specOf(tool);
    this.#specs.set(tool, spec);
    return spec;
  }

  #tokensOf(spec: ToolSpec): number {
    const tokens = this.#tokens.get(spec) ?? textTokens(JSON.stringify(spec));
    this.#tokens.set(spec, tokens);
    return tokens;
  }
}

const unknown = (name: string): string => `There is no tool named "${name}" here.`;

/** Limits on length are left to the error that a wrong call gets, since every prompt would pay for them. */
function specOf({ name, description, input, parameters: given }: Tool): ToolSpec {
  if (given) return { name, description, parameters: given };
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }) {
      for (const key of ["minLength", "maxLength", "propertyNames"]) delete jsonSchema[key];
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { name, description, parameters };
}
