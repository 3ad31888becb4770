import * as z from "zod";
import type { Host } from "../../contracts/host.ts";
import { defineTool, type Tool } from "../../contracts/tool.ts";
import { checkSends } from "../talk/api.ts";
import type { Actions } from "./actions.ts";
import type { Browser } from "./browser.ts";

const ref = z
  .string()
  .trim()
  .regex(/^(f\d{1,9})?e\d{1,9}$/, "must be a reference from the page, such as e12");

/** A page may act on being opened, so not even that is done again after a crash. */
const READS = { risk: "read", role: "member", onCrash: "report" } as const;
const ACTS = { ...READS, risk: "external" } as const;

export function browserTools(host: Host, browser: () => Promise<Browser>): Tool[] {
  const actions = async (): Promise<Actions> => new (await import("./actions.ts")).Actions(host, await browser());
  const onPage = [
    defineTool({
      ...READS,
      name: "browser_read",
      description: "Read the browser's page again, read on from `offset`, or switch to another `tab`.",
      input: z.object({ tab: z.int().min(0).optional(), offset: z.int().min(0).optional() }),
      run: async (input, context) => (await actions()).read(input, context),
    }),
    defineTool({
      ...ACTS,
      name: "browser_click",
      description: "Click on the browser's page. To follow a link, open its address instead.",
      input: z.object({ ref }),
      assess: async (input, context) => (await actions()).assess(input, context),
      run: async (input, context) => (await actions()).click(input, context),
    }),
    defineTool({
      ...ACTS,
      name: "browser_type",
      description:
        "Replace the text of a field in the browser, or choose an option. `submit` then presses Enter. An owner's {NAME} types that secret.",
      input: z.object({ ref, text: z.string().max(10_000), submit: z.boolean().optional() }),
      assess: async (input, context) => (await actions()).assess(input, context),
      run: async (input, context) => (await actions()).type(input, context),
    }),
    defineTool({
      ...READS,
      name: "browser_screenshot",
      description: "See the browser's page as an image. `send` also posts it in this chat.",
      input: z.object({ full_page: z.boolean().optional(), send: z.boolean().optional() }),
      assess({ send }, context) {
        if (send) checkSends(context);
        return {};
      },
      run: async (input, context) => (await actions()).screenshot(input, context),
    }),
  ];
  const loads = onPage.map(({ name }) => name);
  const open = defineTool({
    ...READS,
    name: "browser_open",
    description: "Open a page in a real browser, to click, type or take a screenshot, or when fetch shows too little.",
    input: z.object({ url: z.string().trim().min(1).max(4000), new_tab: z.boolean().optional() }),
    core: true,
    assess: async ({ url }, { turn }) => ({ outward: (await actions()).address(url, turn) }),
    run: async (input, context) => ({ ...(await (await actions()).open(input, context)), loads }),
  });
  return [open, ...onPage];
}
