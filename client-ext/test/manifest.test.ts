import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import manifest from "../package.json";

const { commands, configuration } = manifest.contributes;

test("a workspace can set nothing but what is announced", () => {
  const open = Object.entries(configuration.properties).filter(
    ([, setting]) => !("scope" in setting && setting.scope === "machine"),
  );
  assert.deepEqual(
    open.map(([name]) => name),
    ["unstuck.announceFinishedTurns"],
  );
});

test("the extension has the release of the server that it carries", () => {
  const source = readFileSync("../server/unstuck/__init__.py", "utf8");
  assert.ok(source.includes(`__version__ = "${manifest.version}"`));
});

test("the manual has every command and setting", () => {
  const manual = readFileSync("../docs/vscode.md", "utf8");
  const names = [...commands.map(({ title }) => title), ...Object.keys(configuration.properties)];
  assert.deepEqual(
    names.filter((name) => !manual.includes(name)),
    [],
  );
});
