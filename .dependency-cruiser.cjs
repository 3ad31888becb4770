// The import rules of docs/architecture.md.
const GROUND = "^src/(contracts|kit)/";
const OURS = "^(src|adapters|backends|config)/";
const IMPORT = "^src/cli/import/";
/** A feature's browser code: its components, and all in its page/ folder. */
const PAGE = "^(src/features/[^/]+/)(?:page/|.*\\.tsx$)";

const rule = (name, from, to) => ({ name, severity: "error", from, to });
const only = (name, from, ...allowed) => rule(name, from, { path: OURS, pathNot: allowed });

module.exports = {
  forbidden: [
    rule("no-cycles", {}, { circular: true }),
    rule("nothing-unresolved", {}, { couldNotResolve: true }),
    only("kit-knows-nothing-of-paw", { path: "^src/kit/" }, "^src/kit/"),
    only("contracts-are-the-ground", { path: "^src/contracts/" }, GROUND),
    only("plug-ins-stand-on-the-ground", { path: "^((?:adapters|backends)/[^/]+/)" }, GROUND, "^$1"),
    only(
      "features-meet-through-api",
      { path: "^(src/features/[^/]+/)", pathNot: PAGE },
      GROUND,
      "^$1",
      "^src/features/[^/]+/api\\.ts$",
    ),
    only(
      "pages-use-shared-components",
      { path: PAGE },
      GROUND,
      "^$1",
      "^src/features/[^/]+/api\\.ts$",
      "^src/web/(ui|chat|client)/",
    ),
    rule(
      "only-the-lists-import-plug-ins",
      { path: "^(src|config)/", pathNot: ["^src/features/", "^src/catalog\\.ts$", "^src/web/pages\\.ts$", IMPORT] },
      { path: "^(adapters|backends|src/features)/" },
    ),
    rule(
      "import-uses-features-through-api",
      { path: IMPORT },
      { path: "^(adapters|backends|src/features)/", pathNot: "[/-]api\\.ts$" },
    ),
    only("store-is-below-the-bus", { path: "^src/store/" }, GROUND, "^src/store/"),
    only("bus-is-below-its-users", { path: "^src/bus/" }, GROUND, "^src/(bus|store)/"),
    only(
      "channels-and-agent-meet-at-the-bus",
      { path: "^(src/(?:channels|agent)/)" },
      GROUND,
      "^$1",
      "^src/(bus|store)/",
    ),
    only("browser-code-stays-apart", { path: "^src/web/" }, GROUND, "^src/web/", PAGE),
    rule(
      "index-files-load-no-sdk",
      { path: "^(adapters|backends)/[^/]+/index\\.ts$" },
      { path: "node_modules/", pathNot: "node_modules/zod/", dynamic: false },
    ),
  ],
  options: {
    // This is why `typescript` is version 6 in package.json: 7, which checks the types, has no compiler API.
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
