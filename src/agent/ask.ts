import type { BackendDefinition, Model } from "../contracts/backend.ts";
import type { AgentConfig } from "../contracts/config.ts";
import { BackendError } from "../contracts/errors.ts";
import type { Host } from "../contracts/host.ts";
import type { Redactor } from "../kit/redactor.ts";
import type { AgentRouter } from "./agent-router.ts";
import { textTokens } from "./history.ts";
import type { ModelCaller } from "./model-call.ts";
import { historyBudget, type Prompt, prefixOf } from "./prompt.ts";

/** A feature's own question. It goes straight to a provider, even when the turn's agent is an outside one. */
export function asker(router: AgentRouter, redactor: Pick<Redactor, "redact">, all: BackendDefinition[]): Host["ask"] {
  const backend = all.find(({ usesProviders }) => usesProviders)?.name;
  return async (asking, query, signal) => {
    // How hard to think was chosen for the conversation, not for this.
    const turn = { ...asking, preferences: { ...asking.preferences, think: undefined } };
    const models = query.model === undefined ? router.modelsOf(turn) : router.modelNamed(query.model);
    if (!backend || models.length === 0)
      throw new BackendError("setup", `no provider has a model for ${query.model ?? `the agent ${turn.agent}`}`);
    const { workspace } = router.agentOf(turn);
    const agent: AgentConfig = { backend, workspace, roots: [], fallback: [], max_output_tokens: query.maxTokens };
    const prefix = prefixOf(redactor.redact(query.system));
    const text = redactor.redact(query.text);
    const prompt = async (model: Model | undefined): Promise<Prompt> => {
      // Some servers cut a long prompt without a word, and would answer a question that was not asked.
      if (textTokens(text) > historyBudget(prefix, agent, model))
        throw new BackendError("overflow", `the text does not fit the window of ${model?.id}`);
      return { ...prefix, messages: [{ role: "user", text, images: [] }], tokens: textTokens(prefix.system + text) };
    };
    return redactor.redact((await router.answer({ turn, agent, signal, prompt }, models)).text);
  };
}

export function embedder(
  router: AgentRouter,
  caller: ModelCaller,
  redactor: Pick<Redactor, "redact">,
  all: BackendDefinition[],
): Host["embed"] {
  const backend = all.find(({ usesProviders }) => usesProviders)?.name;
  return async (turn, id, texts, signal) => {
    const [model] = router.modelNamed(id);
    if (!backend || !model) throw new BackendError("setup", `no provider has the model ${id}`);
    const redacted = texts.map((text) => redactor.redact(text));
    return caller.embed({ turn, signal }, backend, model, redacted);
  };
}
