import * as z from "zod";
import {
  type Backend,
  type BackendContext,
  type BackendDefinition,
  defineBackend,
} from "../../src/contracts/backend.ts";
import { outsideKeys, withoutNul } from "../../src/contracts/outside/settings.ts";
import type { Values } from "../../src/contracts/settings.ts";

const command = z.array(withoutNul).refine(([program]) => Boolean(program?.trim()), "must start with a program's name");
const settings = { ...outsideKeys, command };

const load = async (context: BackendContext): Promise<Backend<Values<typeof settings>>> =>
  (await import("./backend.ts")).createBackend(context);

const doctor: BackendDefinition<typeof settings>["doctor"] = async (agent, { subject }) =>
  (await import("./backend.ts")).examine(agent, subject);

/** Any agent that speaks the Agent Client Protocol. */
export const acp = defineBackend({ name: "acp", settings, doctor, load });

export const openInterpreter = defineBackend({
  name: "open-interpreter",
  settings: { ...settings, command: command.default(["interpreter", "acp"]) },
  doctor,
  load,
});
