import * as z from "zod";
import { version } from "../../../package.json";
import type { HttpRoute } from "../../contracts/http.ts";
import { type Answer, type Described, described, Problem } from "./described.ts";

const PARAMETER = /:(\w+)/g;

/** OpenAPI 3.1, from the routes that are mounted. */
export function openApi(routes: HttpRoute[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = route.path.replace(PARAMETER, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "paw", version },
    tags: [
      { name: "stable", description: "Fields may be added, and nothing else changes." },
      { name: "internal", description: "For paw's own pages and commands. They may change in any release." },
    ],
    paths,
    components: {
      securitySchemes: {
        token: { type: "http", scheme: "bearer", description: "The server's, or a paired device's" },
        hookToken: { type: "http", scheme: "bearer", description: "The webhook's own" },
      },
      schemas: { Problem: jsonSchema(Problem) },
    },
  };
}

function operation(route: HttpRoute): object {
  const stable = described[`${route.method} ${route.path}`];
  const shared = { security: security(route, stable), parameters: parameters(route, stable) };
  if (!stable) {
    return {
      ...shared,
      tags: ["internal"],
      "x-internal": true,
      responses: { default: { description: "Unspecified" } },
    };
  }
  const answers = Object.entries<Answer>({ ...refusals(route, stable), ...stable.answers });
  return {
    ...shared,
    tags: ["stable"],
    operationId: stable.id,
    summary: stable.summary,
    requestBody: stable.body && requestBody(stable.body),
    responses: Object.fromEntries(
      answers.map(([status, answer]) => [status, { description: answer.description, content: content(answer) }]),
    ),
  };
}

function security({ access }: HttpRoute, stable: Described | undefined): object[] {
  if (access === "owner") return [{ token: [] }];
  return stable?.ownToken ? [{ hookToken: [] }] : [];
}

const requestBody = (body: z.ZodType | "text"): object =>
  body === "text" ? { content: content({}) } : { required: true, content: content({ schema: body }) };

function parameters({ path }: HttpRoute, stable: Described | undefined): object[] {
  const inPath = [...path.matchAll(PARAMETER)].map(([, name = ""]) => name);
  const schemas = { ...Object.fromEntries(inPath.map((name) => [name, z.string()])), ...stable?.parameters };
  const headers = stable?.headers ?? {};
  return Object.entries({ ...schemas, ...headers }).map(([name, schema]) => {
    const required = inPath.includes(name);
    return { name, in: required ? "path" : name in headers ? "header" : "query", required, schema: jsonSchema(schema) };
  });
}

/** What the server answers before a handler is asked. */
function refusals({ access }: HttpRoute, { body, parameters }: Described): Record<string, Answer> {
  const problem = (description: string): Answer => ({ description, schema: Problem });
  return {
    ...(parameters ? { 400: problem("A parameter is malformed") } : {}),
    ...(body ? { 400: problem("The body is malformed"), 413: problem("The body is larger than 1 MiB") } : {}),
    ...(access === "owner" ? { 401: problem("The token is missing or wrong") } : {}),
    ...(access === "public" ? {} : { 403: problem("The Host or Origin is not paw's own") }),
  };
}

function content({ schema, media = schema ? "application/json" : "text/plain" }: Partial<Answer>): object {
  const shown = schema === Problem ? { $ref: "#/components/schemas/Problem" } : jsonSchema(schema ?? z.string());
  return { [media]: { schema: shown } };
}

/** As input, so that an object stays open to the fields of a later release. */
function jsonSchema(schema: z.ZodType): object {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}
