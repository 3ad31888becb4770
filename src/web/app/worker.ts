// The installed app's service worker. It stores nothing, and touches nothing but the loading of the page itself.

interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

/** What a proxy answers while paw is down. */
const GATEWAY_ERRORS = [502, 503, 504];

const UNREACHABLE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="5">
<title>paw</title>
<body style="display: grid; place-items: center; min-height: 100dvh; margin: 0; font: 15px/1.5 Inter, system-ui, sans-serif">
<main style="max-width: 320px; padding: 24px; text-align: center">
<h1 style="font-size: 20px">paw cannot be reached</h1>
<p>Check that it is running, and that this device is online and on your VPN if paw needs one. This page keeps trying.</p>
</main>`;

async function load(request: Request): Promise<Response> {
  const response = await fetch(request).catch(() => undefined);
  if (response && !GATEWAY_ERRORS.includes(response.status)) return response;
  return new Response(UNREACHABLE, { status: 503, headers: { "content-type": "text/html" } });
}

addEventListener("fetch", (event) => {
  const { request } = event as FetchEvent;
  if (request.mode === "navigate" && new URL(request.url).pathname === "/") {
    (event as FetchEvent).respondWith(load(request));
  }
});

export {};
