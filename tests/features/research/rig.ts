// A search engine and two sites on loopback, and a model that plays each part of a run.
import { startChat } from "../../support/chat.ts";
import { callTools } from "../../support/model.ts";
import { json, serve, until } from "../../support/util.ts";

export const QUESTION = "How tall is the Skerry lighthouse?";

const page = (text) => `<html><body><main><h1>Skerry</h1><p>${text}</p></main></body></html>`;
const PAGES = {
  "/height": page("The Skerry lighthouse is 48 metres tall."),
  "/survey": page("A survey found the tower to be 48 metres tall."),
  "/blog": page("The tower is 60 metres tall, I was told."),
  "/keeper": page("The last keeper left the rock in 1994."),
};

export async function startWeb() {
  const web = { fetched: [], queries: [], before: async () => {} };
  const site = async ({ url }, response) => {
    web.fetched.push(url);
    await web.before(url);
    if (url === "/moved") return response.writeHead(302, { location: `${web.b}/survey` }).end();
    if (url === "/scan") return response.writeHead(200, { "content-type": "application/pdf" }).end("%PDF");
    const body = web.pages[url];
    response.writeHead(body ? 200 : 404, { "content-type": "text/html" }).end(body ?? page("Not found, sorry."));
  };
  const [a, b] = [await serve(site), await serve(site)];
  const engine = await serve(({ url }, response) => {
    const query = new URL(url, "http://engine").searchParams.get("q");
    web.queries.push(query);
    const found = web.results(query);
    if (!found) return json(response, 500, {});
    json(response, 200, { results: found.map((url) => ({ url, title: `About ${url.split("/").at(-1)}` })) });
  });
  return Object.assign(web, {
    a: a.url,
    b: b.url,
    pages: { ...PAGES },
    results: (query) =>
      /keeper/.test(query)
        ? [`${a.url}/keeper`]
        : /survey/.test(query)
          ? [`${a.url}/moved`, `${b.url}/survey`]
          : [`${a.url}/height`, `${a.url}/gone`, `${a.url}/scan`],
    config: {
      research: {},
      search: { engine: "searxng", url: engine.url },
      network: { allow_private: [a, b].map(({ port }) => `127.0.0.1:${port}`) },
    },
  });
}

const PARTS = { plan: "You plan", read: "You read one", check: "You cross-check", write: "You write a research" };

export const partOf = ({ body }) => Object.keys(PARTS).find((part) => body.messages[0].content.startsWith(PARTS[part]));
export const inJson = (value) => ({ text: JSON.stringify(value) });
const numbersOf = (said, words) => [...said.matchAll(new RegExp(`^(\\d+)\\. .*${words}`, "gm"))].map(([, n]) => n);

const SCRIPT = {
  plan: () => inJson({ questions: [{ question: "Its height?", query: "skerry height" }, "skerry survey"] }),
  read({ said }) {
    const quote = said.match(/^.*(metres|1994).*$/m)?.[0];
    return {
      text: `Here you are:\n\`\`\`json\n${JSON.stringify({ findings: quote ? [{ claim: quote, quote }] : [] })}\n\`\`\``,
    };
  },
  check: ({ said }) =>
    inJson({
      agree: [numbersOf(said, "48")],
      conflict: /60 metres/.test(said) ? [[numbersOf(said, "48")[0], ...numbersOf(said, "60")]] : [],
      questions: ["skerry keeper"],
    }),
  write: () => ({ text: "It is 48 metres tall [1][2]." }),
};

/** `script` replaces parts of the model's. Outside a run the model makes the calls that a message spells out. */
export async function startResearch({ config = () => ({}), channel = {} } = {}) {
  const web = await startWeb();
  const chat = await startChat({ channel, config: (base) => ({ ...web.config, ...config(base, web) }) });
  const script = { ...SCRIPT };
  chat.model.respond = (request) => (script[partOf(request)] ?? callTools)(request);
  const get = async (path = "") => (await chat.paw.http(`/api/v1/research${path}`)).json();
  return {
    ...chat,
    web,
    script,
    usual: SCRIPT,
    get,
    asked: (part) => chat.model.requests.filter((request) => partOf(request) === part),
    latest: async () => get(`/${(await until("a run", async () => (await get()).runs[0])).id}`),
  };
}
