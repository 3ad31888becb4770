// From the accessibility tree to the text that a model reads. Everything here is pure.
import { isRecord } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";

export interface View {
  text: string;
  /** Each reference's label, such as `button "Save"`. */
  controls: Map<string, string>;
  /** The references of the fields that hold a secret. */
  secretFields: string[];
  /** A secret shows somewhere else. */
  showsSecret: boolean;
}

const FIELDS = ["textbox", "searchbox", "combobox", "spinbutton", "slider"];
const CONTROLS = /^(link|button|checkbox|radio|switch|tab|menuitem\w*|option|listbox|treeitem)$/;
const INLINE = /^(cell|gridcell|\w+header|strong|emphasis|code|mark|time|\w+script|insertion|deletion)$/;
const INNER_CONTROL = /\[\w*e\d+ \w+(?: "([^"]*)")?[^\]]*\]?/g;
const STATES = ["checked", "selected", "pressed", "expanded", "disabled"];
const MAX_LABEL = 200;
const MAX_VALUE = 2000;
const MAX_LINK = 500;
const MAX_TEXT = 500_000;

type Node = Record<string, unknown>;

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
const childrenOf = ({ children }: Node): unknown[] => (Array.isArray(children) ? children : []);

/** Each text is redacted before it is cut, since half a secret would not be recognised. */
export function render(tree: unknown, address: string, redact: (text: string) => string): View {
  const view: View = { text: "", controls: new Map(), secretFields: [], showsSecret: false };
  const clean = (value: unknown, max = MAX_TEXT): string => {
    const shown = redact(textOf(value));
    view.showsSecret ||= shown !== textOf(value);
    return oneLine(shown, max);
  };

  function control(node: Node, role: string, ref: string, base: string, words = ""): string {
    const isField = FIELDS.includes(role);
    const name = oneLine(clean(node.name || (isField ? node.placeholder : node.text)) || words, MAX_LABEL);
    const label = name ? `${role} ${JSON.stringify(name)}` : role;
    const written = isField ? textOf(node.text) : "";
    const value = redact(written);
    if (value !== written) view.secretFields.push(ref);
    if (ref) view.controls.set(ref, label);
    const link = typeof node.url === "string" && URL.canParse(node.url, base) ? new URL(node.url, base).href : "";
    const parts = [
      ref,
      label,
      value && `= ${JSON.stringify(oneLine(value, MAX_VALUE))}`,
      ...STATES.filter((state) => node[state]),
      link.startsWith("http") && link.length <= MAX_LINK && redact(link),
    ];
    return `[${parts.filter(Boolean).join(" ")}]`;
  }

  function show(node: unknown, base: string, inRow: boolean): string {
    if (!isRecord(node)) return clean(node);
    const [role, ref] = [textOf(node.role), textOf(node.ref)];
    const inside = (gap: string): string =>
      childrenOf(node)
        .map((child) => show(child, textOf(node.baseURI) || base, inRow || role === "row"))
        .join(gap);
    if (FIELDS.includes(role) || role === "listbox") return `${control(node, role, ref, base)} ${inside(" ")}`;
    const clickable = node.cursor === "pointer" && ref !== "";
    if (CONTROLS.test(role) || clickable) {
      const within = inside(" ");
      const words = within.slice(0, 2 * MAX_LABEL).replace(INNER_CONTROL, "$1");
      const own = control(node, CONTROLS.test(role) ? role : "clickable", ref, base, words);
      // A card is one link, with more in it than its label holds.
      return words !== within || within.length > MAX_LABEL ? `${own} ${within}` : own;
    }
    const text = inside(role === "row" ? " | " : " ") || clean(node.text || node.name);
    if (role === "img") return node.name ? `(image: ${clean(node.name, MAX_LABEL)})` : "";
    if (inRow || INLINE.test(role)) return text;
    if (role === "heading") return `\n${"#".repeat(Math.min(Number(node.level) || 1, 6))} ${text.trim()}\n`;
    if (role === "listitem") return `\n- ${text.trim()}\n`;
    return role.endsWith("dialog") ? `\nDialog: ${clean(node.name)} ${text}\n` : `\n${text}\n`;
  }

  const all = (Array.isArray(tree) ? tree : [tree]).map((node) => show(node, address, false)).join("\n");
  const lines = all.split("\n").map((line) => line.replace(/ {2,}/g, " ").trim());
  view.text = lines.filter(Boolean).join("\n").slice(0, MAX_TEXT);
  return view;
}

/** About `length` characters from `offset`, ending at a line where it can. */
export function part(text: string, offset: number, length: number): string {
  if (offset > 0 && offset >= text.length) return `[There is no more: it has ${text.length} characters.]`;
  if (offset + length >= text.length) return text.slice(offset) || "[The page shows no text.]";
  const lineEnd = text.lastIndexOf("\n", offset + length) + 1;
  const end = lineEnd > offset + length / 2 ? lineEnd : offset + length;
  const more = `[Cut at ${end} of ${text.length} characters. To read on, call browser_read with offset ${end}.]`;
  return `${text.slice(offset, end).toWellFormed()}\n${more}`;
}
