import { type DoctorContext, type Finding, warn } from "../../contracts/doctor.ts";
import type { settings } from "./levels.ts";

export const examine = ({ config }: DoctorContext<typeof settings>): Finding[] =>
  Object.entries(config.agents)
    .filter(([, { approval }]) => approval === "auto")
    .map(([name]) =>
      warn(
        `agents.${name}`,
        'approval is "auto", so a page or a message that misleads the model can have commands run unasked',
        `Set approval = "auto-edit" or "workspace-write" under [agents.${name}].`,
      ),
    );
