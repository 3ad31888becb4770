import type { VNode } from "preact";
import { Empty } from "../../web/ui/components.tsx";
import { useDaemon } from "../../web/ui/daemon.ts";
import { useOpened } from "./page/address.ts";
import { Detail } from "./page/detail.tsx";
import { DeadLetters } from "./page/letters.tsx";
import { List } from "./page/list.tsx";

export function Page(): VNode {
  const id = useOpened();
  const dead = useDaemon().status.data?.queues.dead ?? 0;
  return (
    <>
      {dead > 0 && !id && <DeadLetters />}
      <div class={id ? "talks opened" : "talks"}>
        <List opened={id} />
        {id ? (
          <Detail key={id} id={id} />
        ) : (
          <div class="card talk-none">
            <Empty title="Pick a conversation">Read it, see what became of each message, or change its agent.</Empty>
          </div>
        )}
      </div>
    </>
  );
}
