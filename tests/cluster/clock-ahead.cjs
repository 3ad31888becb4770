// For `node --require`: a machine whose clock is ten minutes fast.
const { now } = Date;
Date.now = () => now() + 600_000;
