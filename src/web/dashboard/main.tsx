import { render, type VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import "../app/installed.ts";
import { type Client, hasStatus, json, Refusal, request } from "../client/request.ts";
import { saved } from "../client/saved.ts";
import { Loading } from "../ui/components.tsx";
import { Shell } from "./shell.tsx";
import { codeIn, type Proof, SignIn } from "./sign-in.tsx";

/** Holds this device's token, and shows the dashboard for as long as paw accepts it. */
function App(): VNode {
  const stored = useMemo(() => saved<string>("localStorage", "paw:token"), []);
  const [token, setToken] = useState(stored.get);
  const [problem, setProblem] = useState<string>();
  const [redeeming, setRedeeming] = useState(false);
  /** Requests that are under way at signing out are refused too, which is no news. */
  const givenUp = useRef<string>(undefined);

  async function signIn(proof: Proof): Promise<void> {
    setProblem(undefined);
    const replacing: Client = (path, call) => request(path, call, stored.get());
    try {
      const issued = await json<{ token: string }>(replacing, "/api/v1/sign-in", { body: proof });
      stored.set(issued.token);
      setToken(issued.token);
    } catch (error) {
      setProblem(error instanceof Refusal ? error.message : "paw is not answering. Check that it is running.");
    }
  }

  function forget(reason?: string): void {
    // Another tab may have signed in since.
    if (stored.get() === token) stored.set(undefined);
    setToken(stored.get());
    setProblem(reason);
  }

  useLayoutEffect(() => {
    function redeemLink(): void {
      const code = codeIn(location.hash);
      if (!code) return;
      history.replaceState(null, "", location.pathname);
      setRedeeming(true);
      void signIn({ code }).then(() => setRedeeming(false));
    }
    redeemLink();
    addEventListener("hashchange", redeemLink);
    return () => removeEventListener("hashchange", redeemLink);
  }, []);

  const client = useMemo(() => {
    const send: Client = (path, call) =>
      request(path, call, token).catch((error: unknown) => {
        if (hasStatus(error, 401) && givenUp.current !== token) forget("This browser was signed out.");
        throw error;
      });
    return Object.assign(send, { token });
  }, [token]);

  async function signOut(): Promise<void> {
    givenUp.current = token;
    const reason = await json(client, "/api/v1/sign-out", { body: {} }).then(
      () => undefined,
      () => "This browser has forgotten its token, but paw did not confirm that it is revoked.",
    );
    forget(reason);
  }

  if (redeeming) return <Loading />;
  return token ? <Shell client={client} onSignOut={signOut} /> : <SignIn problem={problem} onSubmit={signIn} />;
}

render(<App />, document.body);
