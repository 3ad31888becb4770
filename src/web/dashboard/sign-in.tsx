import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Copyable, Notice } from "../ui/components.tsx";

export type Proof = { code: string } | { token: string };

/** The single-use code in a sign-in link. */
export const codeIn = (link: string): string | undefined => /#code=([^&\s]+)/.exec(link)?.[1];

export function SignIn({ problem, onSubmit }: { problem?: string; onSubmit(proof: Proof): Promise<void> }): VNode {
  // Only the field that was last written in counts.
  const [entry, setEntry] = useState<{ code?: string; token?: string }>({});
  const [busy, setBusy] = useState(false);
  const { code = "", token = "" } = entry;

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;
    const linked = codeIn(code || token);
    setBusy(true);
    await onSubmit(token && !linked ? { token } : { code: linked ?? code });
    setBusy(false);
  }

  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="/assets/icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to paw</h1>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <p>Get a code from the Devices page of a browser that is signed in, or run this where paw runs.</p>
        <Copyable text="paw device pair" />
        <label>
          Code or link
          <input
            placeholder="XXXX-XXXX-XXXX"
            autocomplete="one-time-code"
            autocapitalize="characters"
            spellcheck={false}
            required={!token}
            value={code}
            onInput={({ currentTarget }) => setEntry({ code: currentTarget.value })}
          />
        </label>
        <label>
          Or the server token
          <input
            type="password"
            autocomplete="off"
            value={token}
            onInput={({ currentTarget }) => setEntry({ token: currentTarget.value })}
          />
        </label>
        <button type="submit" class="button primary" aria-disabled={busy}>
          Sign in
        </button>
      </form>
    </main>
  );
}
