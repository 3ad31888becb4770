import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { json, scratch, serve } from "../../support/util.ts";

export const markdown = (name, body = "Do the thing.", description = `Helps with ${name}.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;

export const manifest = (id, more = "") => `[skill]
id = "${id}"
name = "The ${id} desk"
version = "1.0.0"
author = "tests"
category = "api"
description = "Reads what is in ${id}"
${more}`;

/** Writes `{ path: content }` below a folder, and returns the folder. */
export function write(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const git = (folder, ...args) =>
  execFileSync("git", ["-c", "user.name=tests", "-c", "user.email=tests@paw.invalid", ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder },
    stdio: "pipe",
  }).toString();

export function commit(folder, files) {
  write(folder, files);
  for (const args of [
    ["init", "-b", "main"],
    ["add", "-A"],
    ["commit", "-m", "A change"],
  ])
    git(folder, ...args);
  return folder;
}

/** The real `git http-backend` for the repositories below `root`, beside a hub's registry and a skills.sh. */
export async function startDirectories() {
  const state = { root: scratch(), registry: [], skillsSh: [], redirects: {}, requests: [] };
  const server = await serve(async (request, response, body) => {
    const { pathname, search, searchParams } = new URL(request.url, "http://127.0.0.1");
    state.requests.push(request.url);
    if (state.redirects[pathname])
      return response.writeHead(302, { location: state.redirects[pathname] + search }).end();
    if (pathname === "/registry.json") return json(response, 200, state.registry);
    if (pathname === "/sh/api/search")
      return json(response, 200, { skills: state.skillsSh.filter(({ name }) => name.includes(searchParams.get("q"))) });
    if (pathname.startsWith("/private/")) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: state.root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"],
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    backend.stdin.on("error", () => {}).end(body);
    const output = Buffer.concat(await backend.stdout.toArray());
    const at = output.indexOf("\r\n\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(
      output
        .toString("latin1", 0, at)
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(at + 4));
  });
  return Object.assign(state, server, {
    config: {
      skills: { git_url: server.url, hub_url: `${server.url}/registry.json`, skills_sh_url: `${server.url}/sh` },
    },
    publish: (repository, files) => commit(join(state.root, repository), files),
  });
}
