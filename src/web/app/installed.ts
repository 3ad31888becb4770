// An installed app has no address bar or reload button, so only there does a worker stand in for the browser's error page.

/** Absent where the browser does not enforce the page's Trusted Types policy. */
declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

if ("serviceWorker" in navigator && matchMedia("(display-mode: standalone)").matches) {
  const rules = { createScriptURL: (_: string) => "/assets/worker.js" };
  const policy = typeof trustedTypes === "undefined" ? rules : trustedTypes.createPolicy("worker", rules);
  // The app works without it.
  navigator.serviceWorker.register(policy.createScriptURL(""), { scope: "/" }).catch(() => {});
}

export {};
