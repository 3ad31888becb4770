import { type DoctorContext, explain, type Finding, fail, ok, skip, warn } from "../../contracts/doctor.ts";
import { errorMessage } from "../../kit/errors.ts";
import { search } from "../web/api.ts";
import { adviceOn, CHOOSE_ENGINE, obstacleFor, withWeb } from "./readiness.ts";
import type { settings } from "./settings.ts";
import { FEATURE } from "./types.ts";

export async function examine({ config, network, signal }: DoctorContext<typeof settings>): Promise<Finding[]> {
  const [obstacle, advice] = [obstacleFor(config, config.research?.agent ?? "default"), adviceOn(config)];
  if (obstacle) return [fail(FEATURE, ...explain(obstacle, CHOOSE_ENGINE))];
  if (advice) return [warn(FEATURE, ...explain(advice, CHOOSE_ENGINE))];
  const { engine } = withWeb(config).search;
  if (!network) return [skip(FEATURE, `${engine} was not asked`)];
  try {
    await search({ config: withWeb(config), network }, "test", signal);
    return [ok(FEATURE, `${engine} answers searches`)];
  } catch (error) {
    return [fail(FEATURE, ...explain(errorMessage(error), "Check [search] in the config."))];
  }
}
