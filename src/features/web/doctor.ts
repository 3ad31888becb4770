import { type DoctorContext, type Finding, warn } from "../../contracts/doctor.ts";
import type { settings } from "./settings.ts";

export const examine = ({ config }: DoctorContext<typeof settings>): Finding[] =>
  config.network.allow_private
    .filter((entry) => /\/\d+$/.test(entry) && !/^[\d.]+\/32$|\/128$/.test(entry))
    .map((range) =>
      warn(
        "network",
        `a model may reach every address and port in ${range}`,
        "List each service as HOST:PORT in allow_private under [network].",
      ),
    );
