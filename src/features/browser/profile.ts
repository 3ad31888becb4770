// One set of cookies and storage, with its own gate. It lives in Chromium's memory, and an agent's is also kept in a file.
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { BrowserContext, Browser as Driver, Page } from "playwright-core";
import * as z from "zod";
import { errorCode, errorMessage } from "../../kit/errors.ts";
import { oneAtATime } from "../../kit/time.ts";
import type { Gate } from "./gate.ts";

export const VIEWPORT = { width: 1280, height: 800 };
/** Each has to be visited at every start, so only the latest are kept. */
const MAX_ORIGINS = 20;
const MAX_STORAGE_LENGTH = 256 * 1024;

const storage = z.array(z.object({ name: z.string(), value: z.string() }));
type Stored = { origin: string; localStorage: z.output<typeof storage> };
const kept = z.object({ origins: z.array(z.object({ origin: z.string(), localStorage: storage })) });

export class Profile {
  readonly #inOrder = oneAtATime();

  private constructor(
    readonly context: BrowserContext,
    readonly gate: Gate,
    private readonly file: string | undefined,
    private origins: Stored[],
  ) {}

  /** Without a `file` it starts empty, and leaves nothing. */
  static async open(driver: Driver, gate: Gate, file: string | undefined): Promise<Profile> {
    const origins = file ? await originsIn(file) : undefined;
    try {
      const context = await driver.newContext({
        proxy: { server: await gate.open(), bypass: "<-loopback>" },
        storageState: origins && file,
        acceptDownloads: false,
        viewport: VIEWPORT,
      });
      return new Profile(context, gate, file, origins ?? []);
    } catch (error) {
      gate.close();
      throw error;
    }
  }

  /** Keeps the cookies, and the local storage of this page's site. */
  async save(page: Page | undefined): Promise<void> {
    const { file } = this;
    if (!file) return;
    const stored = page && (await storedBy(page).catch(() => undefined));
    if (stored) {
      const others = this.origins.filter(({ origin }) => origin !== stored.origin);
      this.origins = (stored.localStorage.length > 0 ? [...others, stored] : others).slice(-MAX_ORIGINS);
    }
    await this.#inOrder(async () => {
      const text = JSON.stringify({ cookies: await this.context.cookies(), origins: this.origins });
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(`${file}.new`, text, { mode: 0o600, flush: true });
      await rename(`${file}.new`, file);
    });
  }

  async close(): Promise<void> {
    this.gate.close();
    await this.context.close().catch(() => {});
  }
}

async function originsIn(file: string): Promise<Stored[] | undefined> {
  try {
    return kept.parse(JSON.parse(await readFile(file, "utf8"))).origins;
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    // A parser's message would quote a cookie.
    const why = errorCode(error) ? errorMessage(error) : "it is damaged";
    throw new Error(`The profile ${file} cannot be read (${why}). Delete it to start afresh.`);
  }
}

async function storedBy(page: Page): Promise<Stored | undefined> {
  const address = page.url();
  const entries = await page.evaluate(() => Object.entries(localStorage).map(([name, value]) => ({ name, value })));
  // The page's script can make that return anything, but the origin is not its to choose.
  if (page.url() !== address || !address.startsWith("http")) return undefined;
  const fits = JSON.stringify(entries).length <= MAX_STORAGE_LENGTH;
  return { origin: new URL(address).origin, localStorage: fits ? storage.parse(entries) : [] };
}
