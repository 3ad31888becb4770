import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { build } from "esbuild";

// marked ships as one file that cannot be tree-shaken, and its HTML renderer would take the widget past 30 kB.
// Its source map holds the original modules, so the lexer is built from those.
const markedLexerOnly = {
  name: "marked-lexer-only",
  setup({ onResolve, onLoad }) {
    const map = JSON.parse(readFileSync(`${createRequire(import.meta.url).resolve("marked")}.map`, "utf8"));
    const modules = new Map(map.sources.map((path, index) => [basename(path), map.sourcesContent[index]]));
    modules.set("marked", 'export { _Lexer as Lexer } from "./Lexer.ts";');
    const inMarked = ({ path }) => ({ path: basename(path), namespace: "marked" });
    onResolve({ filter: /^marked$/ }, inMarked);
    onResolve({ filter: /./, namespace: "marked" }, inMarked);
    onLoad({ filter: /./, namespace: "marked" }, ({ path }) => ({ contents: modules.get(path), loader: "ts" }));
  },
};

const BROWSER = {
  plugins: [markedLexerOnly],
  bundle: true,
  minify: true,
  metafile: true,
  target: ["es2022", "chrome111", "firefox115", "safari16.4"],
  logLevel: "warning",
};

/** Each page is a chunk of its own, fetched when it is first shown. */
function buildDashboard(outdir) {
  const entries = ["index.html", "icon.svg", "main.tsx", "style.css"];
  return build({
    ...BROWSER,
    entryPoints: entries.map((name) => `src/web/dashboard/${name}`),
    loader: { ".html": "copy", ".svg": "copy" },
    outdir,
    format: "esm",
    splitting: true,
  });
}

/** What installing the dashboard takes: its manifest, icons and service worker. */
const buildApp = (outdir) =>
  build({
    ...BROWSER,
    entryPoints: ["manifest.webmanifest", "*.png", "worker.ts"].map((name) => `src/web/app/${name}`),
    loader: { ".webmanifest": "copy", ".png": "copy" },
    outdir,
  });

/** One classic script that carries its styles, since a host page's CSP may forbid fetching them. */
async function buildWidget(outdir) {
  const styles = await build({ ...BROWSER, entryPoints: ["src/web/widget/style.css"], write: false });
  return build({
    ...BROWSER,
    entryPoints: { widget: "src/web/widget/main.tsx" },
    define: { WIDGET_CSS: JSON.stringify(styles.outputFiles[0].text) },
    outdir,
    format: "iife",
  });
}

/** Resolves to the files that went into it. */
export async function buildWeb(outdir) {
  const builds = await Promise.all([buildDashboard(outdir), buildApp(outdir), buildWidget(outdir)]);
  return builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}
