// What is wrong with a flow whose keys are each valid by themselves. Everything here is pure.
import { splitModel } from "../../contracts/config.ts";
import { nearest, suggestion } from "../../contracts/settings.ts";
import { matchesGlob } from "../../kit/text.ts";
import type { Path } from "../../kit/toml.ts";
import { faultIn } from "./expression.ts";
import { directed, upstreamOf } from "./graph.ts";
import { isVariable, namesIn, templatesOf } from "./template.ts";
import { CODE_TOOL, type Edge, type FlowNode, type Graph, RUN_TOOL } from "./types.ts";

/** `message` goes on from the key's name. */
export interface Fault {
  path: Path;
  message: string;
}

/** What a flow may name. */
export interface Known {
  agents: string[];
  providers: string[];
  /** `*` stands for any ending. */
  tools: string[];
  /** Why another flow cannot be used from this one, if that is so. */
  faultInFlow(name: string): string | undefined;
}

type Found = Generator<[key: string, message: string]>;

export function checkGraph(graph: Graph, known: Known): Fault[] {
  const at = (list: string, index: number, found: Found): Fault[] =>
    Array.from(found, ([key, message]) => ({ path: [list, index, key], message }));
  return [
    ...graph.nodes.flatMap((node, index) => [
      ...at("nodes", index, inNode(node, graph)),
      ...at("nodes", index, inReferences(node, known)),
      ...at("nodes", index, inTemplates(node, graph)),
    ]),
    ...graph.edges.flatMap((edge, index) => at("edges", index, inEdge(edge, graph))),
  ];
}

function* inExpression(key: string, expression: string | undefined, wanted: "bool" | "any"): Found {
  const fault = expression && faultIn(expression, wanted);
  if (fault) yield [key, fault];
}

function* inNode(node: FlowNode, { nodes, edges }: Graph): Found {
  if (nodes.find(({ id }) => id === node.id) !== node) yield ["id", "is taken by an earlier node"];
  const needsFeeding = node.kind === "error" || (node.kind === "output" && nodes.length > 1);
  if (needsFeeding && !edges.some(({ to }) => to === node.id)) yield ["id", "is the `to` of no edge. Add one"];
  if (node.kind === "condition") yield* inExpression("when", node.when, "bool");
  if (node.kind === "data") {
    if ((node.template === undefined) === !node.expression) yield ["kind", "data takes a template or an expression"];
    yield* inExpression("expression", node.expression, "any");
  }
  if (node.kind === "loop" && !node.flow === !node.prompt) yield ["kind", "loop takes a flow or a prompt"];
  if (node.kind === "http" && !/^(https?:\/\/|\{)/i.test(node.url))
    yield ["url", "must start with https:// or http://"];
  if (node.kind === "code" && namesIn(node.code).some(isVariable)) {
    const variable = node.language === "shell" ? "standard input, as in input=$(cat)" : "the variable `input`";
    yield ["code", `is never filled in, so that no data can become a program. In place of {{…}}, read ${variable}`];
  }
}

function* inReferences(node: FlowNode, { agents, providers, tools, faultInFlow }: Known): Found {
  const unknown = (name: string, among: string[]): string => `"${name}" is unknown. ${suggestion(name, among)}`;
  if ("agent" in node && node.agent && !agents.includes(node.agent)) yield ["agent", unknown(node.agent, agents)];
  for (const agent of node.kind === "squad" ? node.agents : []) {
    if (!agents.includes(agent)) yield ["agents", unknown(agent, agents)];
  }
  if ("model" in node && node.model) {
    const { provider, model } = splitModel(node.model);
    if (!model || !providers.includes(provider)) {
      yield [
        "model",
        `must be PROVIDER/MODEL, with a provider from the config: ${providers.join(", ") || "it has none"}`,
      ];
    }
  }
  if (node.kind === "tool") {
    if (node.tool === "fetch") yield ["tool", 'fetch would not escape what is filled in. Use kind = "http"'];
    else if (node.tool === RUN_TOOL) yield ["tool", `${RUN_TOOL} is for agents. Use kind = "group"`];
    else if (node.tool === CODE_TOOL) yield ["tool", `${CODE_TOOL} is paw's own. Use kind = "code"`];
    else if (node.tool === "exec" && namesIn(node.arguments).some(isVariable)) {
      yield ["arguments", 'would let data become a command. Use kind = "code", which reads its input as text'];
    } else if (!tools.some((pattern) => matchesGlob(pattern, node.tool))) yield ["tool", unknown(node.tool, tools)];
  }
  const fault = "flow" in node && node.flow && faultInFlow(node.flow);
  if (fault) yield ["flow", fault];
}

/** Other words in double braces are prose, unless they look like a slip. */
function* inTemplates(node: FlowNode, { nodes, edges }: Graph): Found {
  let upstream: Set<string> | undefined;
  for (const [key, template] of templatesOf(node)) {
    for (const name of new Set(namesIn(template))) {
      const [, id] = name.match(/^nodes\.(.*)$/) ?? [];
      if (id !== undefined) upstream ??= upstreamOf(node.id, directed(edges));
      if (id !== undefined && !upstream?.has(id)) {
        yield [key, `uses {{${name}}}, but no path of edges leads from a node "${id}" to this one`];
      }
      if (isVariable(name)) continue;
      const meant = nodes.some(({ id }) => id === name)
        ? `nodes.${name}`
        : name.startsWith("input.")
          ? name.replace("input", "json")
          : nearest(name, ["input", "flow.input"]);
      if (meant) yield [key, `uses {{${name}}}. Did you mean {{${meant}}}?`];
    }
  }
}

function* inEdge(edge: Edge, { nodes, edges }: Graph): Found {
  const ids = nodes.map(({ id }) => id);
  for (const end of ["from", "to"] as const) {
    if (!ids.includes(edge[end])) yield [end, `"${edge[end]}" is not a node. ${suggestion(edge[end], ids)}`];
  }
  const same = ({ from, to, kind = "forward", when }: Edge): boolean =>
    from === edge.from && to === edge.to && kind === (edge.kind ?? "forward") && when === edge.when;
  if (edges.find(same) !== edge) yield ["to", "repeats an earlier edge. Remove one of them"];
  if (edge.kind === "bidirectional" && edge.from === edge.to) yield ["kind", "bidirectional needs two nodes"];
  const kindOf = (id: string): string | undefined => nodes.find((node) => node.id === id)?.kind;
  for (const { from, to, kind, when } of directed([edge])) {
    if (kindOf(to) === "trigger") yield ["to", "leads into a trigger, which takes only the flow's input"];
    if (kindOf(from) !== "condition" || kind === "error") yield* inExpression("when", when, "bool");
    else if (when && when !== "true" && when !== "false") yield ["when", 'must be "true" or "false" after a condition'];
  }
}
