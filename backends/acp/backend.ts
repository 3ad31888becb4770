import { basename } from "node:path";
import type { Backend, BackendContext } from "../../src/contracts/backend.ts";
import { type Finding, needsProgram } from "../../src/contracts/doctor.ts";
import { OutsideBackend } from "../../src/contracts/outside/backend.ts";
import type { OutsideSettings } from "../../src/contracts/outside/settings.ts";
import { AcpSession } from "./session.ts";

type AcpSettings = OutsideSettings & { command: string[] };

const INSTALL_COMMANDS = new Map([
  ["interpreter", "curl -fsSL https://www.openinterpreter.com/install | sh"],
  ["claude-agent-acp", "npm install -g @agentclientprotocol/claude-agent-acp"],
  ["codex-acp", "npm install -g @zed-industries/codex-acp"],
  ["gemini", "npm install -g @google/gemini-cli"],
  ["opencode", "npm install -g opencode-ai"],
]);

function installHint([program = ""]: readonly string[]): string {
  const install = INSTALL_COMMANDS.get(basename(program));
  const elsewhere = 'If it is installed outside paw\'s PATH, give its full path in "command".';
  return install ? `${elsewhere} Else install it with: ${install}` : `Install it. ${elsewhere}`;
}

export const examine = ({ command, env }: AcpSettings, subject: string): Finding[] => [
  needsProgram(subject, command[0] ?? "", installHint(command), env.PATH?.toString()),
];

export function createBackend(context: BackendContext): Backend<AcpSettings> {
  const { log } = context;
  return new OutsideBackend<AcpSettings>(
    {
      installHint,
      open({ request: { agent, system, turn }, earlier, launch, hatch }) {
        if (agent.own_model) log.warn(`agents.${turn.agent}.model is not used: an ACP agent picks its own model`);
        return new AcpSession(launch(agent.command), system, hatch, log).open(agent.workspace, earlier);
      },
    },
    context,
  );
}
