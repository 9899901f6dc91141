import assert from "node:assert/strict";
import { test } from "node:test";
import { FocusReports } from "../src/terminal/focusReports";

const ON = "\x1b[?1004h";
const FOCUS_IN = "\x1b[I";

for (const [name, output, isSwitchedOnAgain, isPassedOn] of [
  ["plain text", "hello", false, false],
  ["the agent asks for them", ON, false, true],
  ["it asks among other modes", "\x1b[?2004;1004h", false, true],
  ["it asks for another mode", "\x1b[?10040h", false, false],
  ["it switches them off", `${ON}\x1b[?1004l`, true, false],
  ["a full reset", `${ON}\x1bc`, true, false],
  ["a soft reset", `${ON}\x1b[!p`, true, false],
  ["a repaint that asks again", `\x1bc${ON}`, false, true],
] as const) {
  test(name, () => {
    const reports = new FocusReports();
    assert.equal(reports.output(""), ON);
    assert.equal(reports.output(output), isSwitchedOnAgain ? output + ON : output);
    assert.equal(reports.input(FOCUS_IN), isPassedOn ? FOCUS_IN : "");
    assert.equal(reports.input("\x1b[A"), "\x1b[A");
    assert.ok(reports.hasFocus);
    reports.input("\x1b[O");
    assert.ok(!reports.hasFocus);
  });
}
