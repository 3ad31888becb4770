import { namedModels, resolveModel } from "../../contracts/backend.ts";
import type { ChatCommand } from "../../contracts/command.ts";
import type { AgentConfig, Config } from "../../contracts/config.ts";
import { defineFeature } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { suggestion } from "../../contracts/settings.ts";
import { type Preferences, THINK_LEVELS, type Turn } from "../../contracts/turn.ts";
import { escapeMarkdown, oneLine } from "../../kit/text.ts";

/** Undoes a choice. It is a word that people guess, and an agent's name too, so `/agent` has another. */
const DEFAULT = "default";
const ROUTED = "reset";
const MAX_CHOICE_LENGTH = 200;

/** What a command says, and the conversation's preferences from then on if they change. */
interface Choice {
  reply: string;
  preferences?: Preferences;
}

type Chooser = (config: Config, turn: Turn, wanted: string) => Choice;

/** Lets an owner choose a conversation's agent, model and depth of reasoning. A choice outlasts `/new`. */
export const preferences = defineFeature({
  name: "preferences",
  setup: (host) => ({
    commands: [
      command(host, "agent", "Show or switch the agent", chooseAgent),
      command(host, "model", "Show or switch the model", chooseModel),
      command(host, "think", "Set how hard the model thinks", chooseThinking),
    ],
  }),
});

function command({ config, conversations }: Host, name: string, description: string, choose: Chooser): ChatCommand {
  return {
    name,
    description,
    role: "owner",
    async inTurn({ turn, argument }, tx) {
      const choice = choose(config, turn, oneLine(argument, MAX_CHOICE_LENGTH));
      if (choice.preferences) await conversations.setPreferences(tx, turn.conversation, choice.preferences);
      return choice.reply.replace(/^(- )?(.*)$/gm, (_, bullet = "", text: string) => bullet + escapeMarkdown(text));
    },
  };
}

const menu = (lines: string[], advice: string): string => `${lines.map((line) => `- ${line}`).join("\n")}\n\n${advice}`;

const marked = (line: string, current: boolean): string => (current ? `${line} (current)` : line);

const described = (id: string, { name, model, backend }: AgentConfig): string =>
  `${id}${name ? `, "${name}"` : ""}, on ${model ?? backend}`;

function chooseAgent({ agents }: Config, turn: Turn, wanted: string): Choice {
  const all = Object.entries(agents);
  const { mode } = turn.preferences;
  if (wanted === "") {
    const lines = all.map(([id, agent]) => marked(described(id, agent), id === turn.agent));
    return { reply: menu(lines, `Switch with /agent NAME. /agent ${ROUTED} goes back to this chat's usual one.`) };
  }
  const sameAs = (name: string | undefined): boolean => name?.toLowerCase() === wanted.toLowerCase();
  const [id, agent] = all.find(([key]) => sameAs(key)) ?? all.find(([, { name }]) => sameAs(name)) ?? [];
  // An agent is a preset, so the model and the reasoning that were chosen for another do not carry over.
  if (id && agent) return { reply: `Switched to ${described(id, agent)}.`, preferences: { mode, agent: id } };
  if (sameAs(ROUTED)) return { reply: "Switched to this chat's usual agent.", preferences: { mode } };
  return { reply: `There is no agent named ${wanted}. ${suggestion(wanted, Object.keys(agents))}` };
}

function chooseModel(config: Config, turn: Turn, wanted: string): Choice {
  const { model: usual, backend } = config.agents[turn.agent] ?? {};
  if (usual === undefined) return { reply: `This agent runs on ${backend}, which has no model to switch.` };
  const known = namedModels(config);
  if (wanted === "") {
    const chosen = turn.preferences.model;
    const current = chosen && resolveModel(config, chosen) ? chosen : usual;
    const lines = [...new Set([current, ...known])].map((id) => marked(id, id === current));
    return { reply: menu(lines, `Switch with /model PROVIDER/MODEL, listed or not. /model ${DEFAULT} goes back.`) };
  }
  if (wanted === DEFAULT)
    return { reply: `Switched to ${usual}.`, preferences: { ...turn.preferences, model: undefined } };
  const [only, another] = known.filter((id) => id.endsWith(`/${wanted}`));
  const model = resolveModel(config, wanted)?.id ?? (another ? undefined : only);
  if (model && !/\s/.test(model))
    return { reply: `Switched to ${model}.`, preferences: { ...turn.preferences, model } };
  const providers = Object.keys(config.providers).join(", ");
  return { reply: `Name the model as PROVIDER/MODEL, such as ${usual}. The providers that are set up: ${providers}.` };
}

function chooseThinking(_config: Config, { preferences: current }: Turn, wanted: string): Choice {
  const word = wanted.toLowerCase();
  const think = THINK_LEVELS.find((level) => level === word);
  const state = (level: string | undefined): string => `Thinking is ${level ?? "left to the model"}.`;
  if (think || word === DEFAULT) return { reply: state(think), preferences: { ...current, think } };
  return { reply: `${state(current.think)} Set it with /think and one of: ${[...THINK_LEVELS, DEFAULT].join(", ")}.` };
}
