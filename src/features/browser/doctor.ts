import { explain, type Finding, fail, needsPackage, ok, warn } from "../../contracts/doctor.ts";
import { errorMessage } from "../../kit/errors.ts";
import { startChromium, UNCONFINED } from "./chromium.ts";
import { PACKAGE, type Rules } from "./settings.ts";

/** It starts Chromium, since only that shows whether it runs here, and with its sandbox. */
export async function examine({ program }: Rules, home: string): Promise<Finding[]> {
  const library = needsPackage("browser", PACKAGE, home);
  if (library.level !== "ok") return [library];
  try {
    const { driver, confined, stop } = await startChromium(program, home);
    const version = driver.version();
    await stop();
    return [
      library,
      confined ? ok("browser", `runs Chromium ${version}`) : warn("browser", ...explain(UNCONFINED, "")),
    ];
  } catch (error) {
    return [library, fail("browser", ...explain(errorMessage(error), "Check program under [browser]."))];
  }
}
