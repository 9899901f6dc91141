import assert from "node:assert/strict";
import { test } from "node:test";
import { commandOf } from "../src/commands/commandLine";
import { auditLogText } from "../src/reports";
import { inline, shortName } from "../src/text";
import { duration, timeLeft } from "../src/wording";

for (const [text, shown] of [
  ["npm test", "npm test"],
  ["echo $(check)", "echo $\u200b(check)"],
  ["[docs](command:workbench.action.quit)", "[docs]\u200b(command:workbench.action.quit)"],
  ["ls\nrm -r data", "ls ⏎ rm -r data"],
  ["a\x1b[2Kb\rc", "a\\u001b[2Kb\\u000dc"],
  ["cat \u202etxt.exe", "cat \\u202etxt.exe"],
] as const) {
  test(`inline(${JSON.stringify(text)})`, () => assert.equal(inline(text), shown));
}

test("text is shortened between characters, and says so", () => {
  assert.equal(inline("😀😀😀😀", 4), "😀😀😀😀");
  assert.equal(inline("😀😀😀😀😀", 4), "😀😀😀…");
});

test("a long name keeps its end", () => {
  assert.equal(shortName("checkout-frontend (a12)"), "checkout-… (a12)");
});

test("durations", () => {
  const shown = [-5, 59_999, 61_000, 3_720_000].map(duration);
  assert.deepEqual(shown, ["0s", "59s", "1m 1s", "1h 2m"]);
  assert.equal(timeLeft(1001, 1000), "1s");
});

for (const [line, command] of [
  [" claude  --model=opus ", ["claude", "--model=opus"]],
  ["npx @google/gemini-cli", ["npx", "@google/gemini-cli"]],
  ["DEBUG=1 codex", ["/bin/sh", "-c", "DEBUG=1 codex"]],
  ["claude 'fix it'", ["/bin/sh", "-c", "claude 'fix it'"]],
  ["~/bin/agent", ["/bin/sh", "-c", "~/bin/agent"]],
] as const) {
  test(`the command of ${line}`, () => assert.deepEqual(commandOf(line), command));
}

test("an agent can't add a line to the audit log", () => {
  const forged = "ls\n2026-01-01 approve by person";
  const action = {
    agentId: "a1",
    timestamp: 0,
    action: "deny",
    keys: "\r",
    promptId: "p1",
    paths: [],
    device: null,
    run: "",
  };
  const log = auditLogText([
    { ...action, actor: "person", name: forged, subject: forged, reason: forged },
  ]);
  assert.equal(log.split("\n").length, 1);
});
