import type { Backend, BackendContext, StepRequest } from "../../src/contracts/backend.ts";
import { type Config, splitModel } from "../../src/contracts/config.ts";
import { BackendError } from "../../src/contracts/errors.ts";
import { OutsideBackend } from "../../src/contracts/outside/backend.ts";
import type { Opening, Session } from "../../src/contracts/outside/session.ts";
import type { OutsideSettings } from "../../src/contracts/outside/settings.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { installHint } from "../../src/kit/peer.ts";
import { loadSdk, PACKAGE } from "./sdk.ts";
import { ClaudeSession, type Setup } from "./session.ts";

const ENVIRONMENT = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  // Work that outlives its turn would call the model with nobody to hear of it, and no cap to check.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  CLAUDE_CODE_DISABLE_CRON: "1",
  // The default of ten keeps a chat waiting for minutes, even on a wrong key.
  CLAUDE_CODE_MAX_RETRIES: "2",
};

/** An agent that sets one of these has an account or a host of its own, and gets nothing of the provider's. */
const OWN_ACCOUNT =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/;

export async function createBackend(context: BackendContext): Promise<Backend<OutsideSettings>> {
  const { config, home, log } = context;
  const sdk = await loadSdk(home);

  async function open(opening: Opening<OutsideSettings>): Promise<Session> {
    const setup = setupOf(config, opening.request.agent);
    try {
      return await new ClaudeSession(sdk, setup, opening).started();
    } catch (error) {
      if (!opening.earlier || !/no conversation found/i.test(errorMessage(error))) throw error;
      log.warn("Claude Code no longer has a session, so a new one starts");
      return new ClaudeSession(sdk, setup, { ...opening, earlier: undefined }).started();
    }
  }

  return new OutsideBackend({ open, installHint: () => installHint(PACKAGE, home) }, context);
}

function setupOf({ providers }: Config, agent: StepRequest<OutsideSettings>["agent"]): Setup {
  const { provider: name, model } = splitModel(agent.own_model ?? "anthropic");
  const provider = Object.hasOwn(providers, name) ? providers[name] : undefined;
  if ((provider?.type ?? name) !== "anthropic") {
    const fix = 'Name a provider of type "anthropic" in "model", as in "anthropic/claude-sonnet-4-6".';
    throw new BackendError("setup", `Claude Code cannot use the provider ${name}. ${fix}`);
  }
  const account =
    provider && !Object.keys(agent.env).some((variable) => OWN_ACCOUNT.test(variable))
      ? { ANTHROPIC_API_KEY: provider.api_key?.reveal(), ANTHROPIC_BASE_URL: provider.base_url.replace(/\/v1$/, "") }
      : {};
  const limit = { CLAUDE_CODE_MAX_OUTPUT_TOKENS: agent.max_output_tokens?.toString() };
  return { model: model || undefined, env: { ...ENVIRONMENT, ...account, ...limit } };
}
