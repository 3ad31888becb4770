// For `node --require`: a connection to anywhere but this machine is never made, and is noted for the test to fail on.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === "object" ? first.host : second;
  if (typeof host !== "string" || host === "127.0.0.1") return connect.apply(this, args);
  appendFileSync(process.env.STRAY_LOG, `${host}\n`);
  throw new Error(`a test tried to reach ${host}`);
};
