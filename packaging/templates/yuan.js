#!/usr/bin/env node
// Runs the binary from whichever platform package npm installed.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const platform = `${require("../package.json").name}-${process.platform}-${process.arch}`;

function fail(cause) {
  const error = {
    type: "config",
    subtype: "invalid_setting",
    code: null,
    message: `The binary in ${platform} cannot be run: ${cause.code}`,
    hint: "It is an optional dependency. Install again without --omit=optional.",
    retryable: false,
  };
  console.error(JSON.stringify({ ok: false, status: "error", error }));
  process.exit(3);
}

try {
  const binary = require.resolve(`${platform}/bin/yuan${process.platform === "win32" ? ".exe" : ""}`);
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      // A Windows console gives Ctrl-C to the binary too, and kill() there ends it before it can cancel its batch.
      if (process.platform !== "win32") child.kill(signal);
    });
  }
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
} catch (cause) {
  fail(cause);
}
