import { isAbsolute } from "node:path";
import { type DoctorContext, type Finding, needsProgram } from "../../contracts/doctor.ts";
import type { settings } from "./settings.ts";

/** No server is started, since it could do anything. A relative path depends on the folder that it starts in. */
export const examine = ({ config }: DoctorContext<typeof settings>): Finding[] =>
  Object.entries(config.mcp).flatMap(([name, { command, env }]) => {
    const program = command?.[0];
    if (!program || (program.includes("/") && !isAbsolute(program))) return [];
    return needsProgram(`mcp.${name}`, program, "Install it, or give its full path in command.", env.PATH?.toString());
  });
