import { listen } from "../../support/util.ts";

/** Serves `pages`, by path: HTML, or a function that answers by itself. It notes each request and connection. */
export async function startSite() {
  const site = { pages: {}, requests: [], connections: 0 };
  const listening = await listen((request, response, body) => {
    const path = request.url.split("?")[0];
    site.requests.push({ path, cookie: request.headers.cookie, body: body.toString() });
    const page = site.pages[path];
    if (typeof page === "function") return page(response, request, body.toString());
    html(response, page ?? "Not found", page ? 200 : 404);
  });
  listening.server.on("connection", () => site.connections++);
  return Object.assign(site, listening, { hits: (path) => site.requests.filter((request) => request.path === path) });
}

export const html = (response, text, status = 200, headers = {}) =>
  response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(text);

/** The reference of the control with this label in a page's text. */
export function refOf(text, label) {
  const ref = text.match(new RegExp(`\\[(\\w+) \\w+ "${label}"`))?.[1];
  if (!ref) throw new Error(`no "${label}" in:\n${text}`);
  return ref;
}
