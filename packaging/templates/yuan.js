#!/usr/bin/env node
// Runs the binary from whichever platform package npm installed.
const { spawn } = require("node:child_process");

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

// Windows cannot replace a process, so the launcher waits for the binary.
function runAsChild(binary, words) {
  // The console gives Ctrl-C to the binary too. Passing it on would end the binary before it can cancel its batch.
  process.on("SIGINT", () => {});
  const child = spawn(binary, words, { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code) => process.exit(code ?? 1));
}

try {
  const words = process.argv.slice(2);
  if (process.platform === "win32") {
    runAsChild(require.resolve(`${platform}/bin/yuan.exe`), words);
  } else {
    // The binary takes this process's place, so that each signal reaches it, and only once.
    const binary = require.resolve(`${platform}/bin/yuan`);
    process.execve(binary, [binary, ...words]);
  }
} catch (cause) {
  fail(cause);
}
