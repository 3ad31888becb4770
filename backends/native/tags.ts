import type { StepEvent } from "../../src/contracts/backend.ts";

const THOUGHTS = ["think", "thinking", "thought", "reasoning"];
const CALLS = ["tool_call", "tool_calls", "function_call", "function_calls"];
const NAMES = [...THOUGHTS, ...CALLS, "final"];
const TAGS = NAMES.flatMap((name) => [`<${name}>`, `</${name}>`]);
/** A longer run of backticks or tildes is read as several, so that an endless one is not held back. */
const MAX_RUN = 32;
const TOKEN = new RegExp(`(\`{1,${MAX_RUN}}|~{3,${MAX_RUN}}|\n|</?(?:${NAMES.join("|")})>)`, "i");

/**
 * Takes out of a stream of text what models write between tags and did not mean to say: their reasoning, and tool
 * calls that the server failed to parse. Tags in Markdown code stay, and it makes no difference where pieces are split.
 */
export class TagFilter {
  /** A tool call was written as text. */
  sawCall = false;
  /** The end of the last piece, where a token may have begun, or a tag whose meaning depends on what follows. */
  #held = "";
  /** The name of the tag that is open. */
  #hidden?: string;
  /** The run of backticks or tildes that opened the code we are in. */
  #code?: { run: string; fenced: boolean };
  /** The last character shown; empty while there is none. */
  #last = "";
  #lineIsBlank = true;
  #sawThought = false;
  #events: StepEvent[] = [];

  get isEmpty(): boolean {
    return this.#last === "";
  }

  push(piece: string): StepEvent[] {
    const text = this.#held + piece;
    const cut = text.length - unfinishedToken(text).length;
    this.#held = text.slice(cut);
    this.#scan(text.slice(0, cut), this.#held.charAt(0));
    return this.#events.splice(0);
  }

  end(): StepEvent[] {
    this.#scan(this.#held, " ");
    return this.#events.splice(0);
  }

  /** `beyond` is the character that follows `text`. */
  #scan(text: string, beyond: string): void {
    let end = 0;
    for (const [index, part] of text.split(TOKEN).entries()) {
      end += part.length;
      const isToken = index % 2 === 1;
      const isTag = isToken && part.startsWith("<");
      if (this.#hidden) this.#hide(part);
      else if (isTag && !this.#code && !this.#isMention(text[end] ?? beyond)) this.#tag(part);
      else {
        if (isToken && !isTag) this.#trackCode(part);
        this.#show(part);
      }
    }
  }

  /** The tag stands in a sentence as a word would. */
  #isMention(next: string): boolean {
    return !this.#lineIsBlank && /[ "'(*]/.test(this.#last) && /[ "')*,.:;?!]/.test(next);
  }

  #hide(part: string): void {
    const tag = part.toLowerCase();
    if (tag === `</${this.#hidden}>` || tag === "<final>") this.#hidden = undefined;
    else this.#emit("reasoning", part);
  }

  #tag(tag: string): void {
    const name = tag.replace(/[</>]/g, "").toLowerCase();
    if (name === "final") return;
    const isThought = THOUGHTS.includes(name);
    if (tag[1] !== "/") this.#hidden = name;
    else if (isThought && !this.#sawThought) {
      // Some chat templates put the opening tag in the prompt, so all that came before was reasoning.
      this.#events.push({ type: "reset" });
      this.#last = "";
      this.#lineIsBlank = true;
    }
    this.#sawThought ||= isThought;
    this.sawCall ||= !isThought;
  }

  #trackCode(token: string): void {
    const code = this.#code;
    if (token === "\n") {
      if (!code?.fenced) this.#code = undefined;
    } else if (code) {
      if (code.fenced ? this.#lineIsBlank && token.startsWith(code.run) : token === code.run) this.#code = undefined;
    } else this.#code = { run: token, fenced: token.length >= 3 && this.#lineIsBlank };
  }

  #show(part: string): void {
    const text = this.#last === "" ? part.trimStart() : part;
    if (text === "") return;
    this.#last = text.slice(-1);
    this.#lineIsBlank = text === "\n" || (this.#lineIsBlank && text.trim() === "");
    this.#emit("text", text);
  }

  #emit(type: "text" | "reasoning", text: string): void {
    const last = this.#events.at(-1);
    if (last?.type === type) last.text += text;
    else if (text) this.#events.push({ type, text });
  }
}

function unfinishedToken(text: string): string {
  const last = text.at(-1);
  if (last === "`" || last === "~") {
    let run = 1;
    while (text.at(-run - 1) === last) run++;
    return last.repeat(run % MAX_RUN);
  }
  const tail = text.slice(-32).match(/<\/?\w*>?$/)?.[0] ?? "";
  return TAGS.some((tag) => tag.startsWith(tail.toLowerCase())) ? tail : "";
}
