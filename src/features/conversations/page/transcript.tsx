import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { HistoryLine } from "../../../contracts/history.ts";
import type { ToolCall } from "../../../contracts/tool.ts";
import { oneLine } from "../../../kit/text.ts";
import { Markdown } from "../../../web/chat/markdown.tsx";
import { Badge, Empty } from "../../../web/ui/components.tsx";
import { when } from "../../../web/ui/time.ts";

type Result = Extract<HistoryLine, { type: "result" }>;

/** A reader who has scrolled further up than this is left where they are. */
const FOLLOW_PX = 80;

export function Transcript({ lines, busy }: { lines: HistoryLine[]; busy: boolean }): VNode {
  const list = useRef<HTMLOListElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) list.current?.scrollTo(0, list.current.scrollHeight);
  }, [lines.at(-1)?.seq, busy]);
  if (lines.length === 0 && !busy)
    return <Empty title="Nothing said yet">The next message starts this transcript.</Empty>;

  const resultOf = ({ id }: ToolCall, after: number): Result | undefined =>
    lines.find((line): line is Result => line.type === "result" && line.call === id && line.seq > after);
  // Results that open a page belong to calls on the one before.
  const firstSaid = lines.findIndex(({ type }) => type !== "result");
  return (
    <ol
      class="talk-lines"
      ref={list}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard.
      tabIndex={0}
      aria-label="Transcript"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < FOLLOW_PX;
      }}
    >
      {lines.map((line, at) =>
        line.type === "result" && firstSaid >= 0 && at > firstSaid ? null : (
          <li key={line.seq} class={`talk-${line.type}`}>
            <Line line={line} />
            {line.type === "assistant" &&
              line.calls.map((call) => (
                <Call key={call.id} name={call.name} input={call.arguments} result={resultOf(call, line.seq)} />
              ))}
          </li>
        ),
      )}
      {busy && <li class="detail">A message is being handled. The trace shows how far it is.</li>}
    </ol>
  );
}

function Line({ line }: { line: HistoryLine }): VNode {
  if (line.type === "result") return <Call name="An earlier call" input="" result={line} />;
  if (line.type === "assistant") {
    return (
      <>
        <p class="detail">{line.model ?? "Agent"}</p>
        {line.text && <Markdown text={line.text} />}
      </>
    );
  }
  const who =
    line.type === "user" ? (line.name ?? line.user) : line.type === "note" ? "Note from paw" : "Summary so far";
  return (
    <>
      <p class="detail">
        <bdi>{who}</bdi> · {when(line.at)}
        {line.type === "user" && line.images > 0 && ` · images: ${line.images}`}
      </p>
      <p class="talk-text" dir="auto">
        {line.text}
      </p>
    </>
  );
}

const Call = ({ name, input, result }: { name: string; input: string; result: Result | undefined }): VNode => (
  <details class="talk-call">
    <summary>
      <code>{name}</code>
      <bdi class="detail">{oneLine(input, 200)}</bdi>
      {(!result || result.failed) && <Badge tone={result ? "bad" : "quiet"}>{result ? "failed" : "no result"}</Badge>}
    </summary>
    <dl class="fields">
      {Object.entries({ Input: input, Result: result?.text }).map(
        ([label, text]) =>
          text && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{text}</dd>
            </div>
          ),
      )}
    </dl>
  </details>
);
