// For `node --require`. KILL_AT="before 3" or "after 3" kills the process at that COMMIT, where the first is the one
// that stores a message, or the entry whose type follows, as in "before 1 result".
// It wraps the two drivers, so paw itself needs no hook.
const Sqlite = require("better-sqlite3");

const [when, nth, entry] = process.env.KILL_AT.split(" ");
let commits = -1;

/** Returns what to call once the statement has run. */
function aboutToRun(sql, params) {
  const isFirst = entry ? String(params).includes(`{"type":"${entry}"`) : /INSERT INTO inbox/.test(sql);
  if (commits < 0 && isFirst) commits = 0;
  if (commits < 0 || sql !== "COMMIT" || ++commits !== Number(nth)) return () => {};
  const die = () => process.kill(process.pid, "SIGKILL");
  return when === "before" ? die() : die;
}

const statement = Object.getPrototypeOf(new Sqlite(":memory:").prepare("SELECT 1"));
for (const method of ["run", "get"]) {
  const original = statement[method];
  statement[method] = function (...params) {
    const done = aboutToRun(this.source, params);
    const result = original.apply(this, params);
    done();
    return result;
  };
}

if (process.env.KILL_ON_POSTGRES) {
  const { prototype } = require("pg").Client;
  const { query } = prototype;
  prototype.query = function (...args) {
    const done = aboutToRun(args[0].text ?? args[0], args[1]);
    return query.apply(this, args)?.finally(done);
  };
}
