// One file that needs nothing else. Its policy forbids scripts and requests, though its markup holds neither.
import { render } from "preact-render-to-string";
import { lex } from "../../kit/markdown/lexer.ts";
import { Article } from "./article.tsx";
import type { Text } from "./types.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const STYLE = `
body { max-width: 46em; margin: 3em auto; padding: 0 1.2em; color: #1d1c21; font: 16px/1.6 system-ui, sans-serif; overflow-wrap: break-word }
h1, h2, h3, h4, h5, h6 { margin: 1.5em 0 .5em; line-height: 1.25; break-after: avoid }
h1:first-child { margin-top: 0 }
a { color: #4c3dcb }
code { font: .88em ui-monospace, Menlo, Consolas, monospace }
pre { padding: .8em 1em; border: 1px solid #ddd; border-radius: 6px }
pre, .plain { white-space: pre-wrap }
blockquote { margin-inline: 0; padding-inline-start: 1em; border-inline-start: 3px solid #ccc; color: #555 }
table { margin: 1em 0; border-collapse: collapse }
th, td { padding: .4em .8em; border: 1px solid #ccc; vertical-align: top }
hr { border: 0; border-top: 1px solid #ccc }
@page { margin: 2cm }
@media print {
  body { max-width: none; margin: 0; padding: 0; font-size: 11pt }
  p, li { orphans: 3; widows: 3 }
  tr, blockquote { break-inside: avoid }
  th, td { overflow-wrap: anywhere }
  a[href^="http"]::after { content: " (" attr(href) ")"; font-size: .85em; overflow-wrap: anywhere }
}
`;

export function standalone({ title, content }: Text): string {
  // The bounded lexer finds the texts that would hold up the daemon.
  const isTangled = lex(content) === undefined;
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
${render(<title>{title}</title>)}
<style>${STYLE}</style>
</head>
<body>
${render(<Article title={title} content={content} plain={isTangled} />)}
</body>
</html>
`;
}
