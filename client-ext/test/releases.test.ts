import assert from "node:assert/strict";
import { test } from "node:test";
import { isOlder } from "../src/server/releases";

for (const [running, installed, older] of [
  ["0.1.0", "unstuck 0.2.0", true],
  ["0.9.0", "unstuck 0.10.0", true],
  ["0.2.0", "unstuck 0.2.0", false],
  ["1.0.0", "unstuck 0.2.0", false],
  ["0.1.0", "", false],
] as const) {
  test(`${running} is ${older ? "" : "not "}older than "${installed}"`, () => {
    assert.equal(isOlder(running, installed), older);
  });
}
