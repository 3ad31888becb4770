import { type DoctorContext, type Finding, warn } from "../../contracts/doctor.ts";

export const examine = ({ config }: DoctorContext): Finding[] =>
  Object.entries(config.agents)
    .filter(([, agent]) => "serves" in agent && agent.serves === "everyone")
    .map(([name]) =>
      warn(
        `agents.${name}`,
        "it runs on this machine with tools of its own, and serves everyone, guests included",
        `Set serves = "owners" or "members" under [agents.${name}].`,
      ),
    );
