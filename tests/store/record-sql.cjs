// For `node --require`: appends each statement that is prepared to the file named in SQL_LOG.
const { appendFileSync } = require("node:fs");
const Database = require("better-sqlite3");

const { prepare } = Database.prototype;
Database.prototype.prepare = function (sql) {
  appendFileSync(process.env.SQL_LOG, `${JSON.stringify(sql)}\n`);
  return prepare.call(this, sql);
};
