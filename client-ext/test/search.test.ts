import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchOptions } from "../src/server/processes";
import { findProgram, type Search } from "../src/server/program";
import { findPython } from "../src/server/python";

const scratch = mkdtempSync(join(tmpdir(), "unstuck-"));
const log = () => undefined;
const search: Search = { platform: "linux", configured: "", privateCopies: [], log };
after(() => rmSync(scratch, { recursive: true }));

/** Makes these programs, each of which prints its version, the only ones on PATH. */
function install(versions: Record<string, string>): string {
  const folder = mkdtempSync(join(scratch, "bin-"));
  for (const [name, version] of Object.entries(versions)) {
    writeFileSync(join(folder, name), `#!/bin/sh\necho ${version}\n`, { mode: 0o755 });
  }
  process.env.PATH = folder;
  return folder;
}

test("the setting comes first, then PATH, then a private copy", async () => {
  const own = join(install({ own: "unstuck 0.1.0", unstuck: "unstuck 0.1.0" }), "own");
  assert.equal(await findProgram({ ...search, configured: own }), own);
  assert.equal(await findProgram({ ...search, privateCopies: [own] }), "unstuck");
  install({ unstuck: "some other tool" });
  assert.equal(await findProgram({ ...search, privateCopies: ["/missing", own] }), own);
  assert.equal(await findProgram(search), undefined);
});

test("a wrong setting is an error, even with another program at hand", async () => {
  install({ unstuck: "unstuck 0.1.0" });
  const wrong = findProgram({ ...search, configured: "/missing" });
  await assert.rejects(wrong, /unstuck\.path names \/missing.*not found/);
});

test("Windows is pointed to WSL", async () => {
  await assert.rejects(findProgram({ ...search, platform: "win32" }), /Reopen Folder in WSL/);
});

test("an old python3 is passed over", async () => {
  install({ python3: "Python 3.9.6", "python3.12": "Python 3.12.1" });
  assert.equal(await findPython("", log), "python3.12");
});

test("no Python, or an old one, gets a message that says what to do", async () => {
  install({ python3: "Python 3.9.6" });
  await assert.rejects(
    findPython("", log),
    /3\.11 or newer, and python3 is Python 3\.9\.6\. Install/,
  );
  await assert.rejects(findPython("/missing", log), /\/missing is not one/);
  install({});
  await assert.rejects(findPython("", log), /none on PATH.*unstuck\.python/);
});

test("agents don't inherit what marks the extension host", () => {
  Object.assign(process.env, { ELECTRON_RUN_AS_NODE: "1", VSCODE_PID: "1", EDITOR: "vi" });
  const { env } = launchOptions();
  assert.deepEqual(
    [env.ELECTRON_RUN_AS_NODE, env.VSCODE_PID, env.EDITOR],
    [undefined, undefined, "vi"],
  );
});
