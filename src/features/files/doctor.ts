import { homedir } from "node:os";
import { type DoctorContext, type Finding, warn } from "../../contracts/doctor.ts";
import { isInside } from "../../kit/paths.ts";

export const examine = ({ config }: DoctorContext): Finding[] =>
  Object.entries(config.agents).flatMap(([name, { workspace, roots }]) =>
    [workspace, ...roots]
      .filter((folder) => isInside(folder, homedir()))
      .map((folder) =>
        warn(
          `agents.${name}`,
          `it may use ${folder}, and so your whole home folder`,
          `Name narrower folders in workspace and roots under [agents.${name}].`,
        ),
      ),
  );
