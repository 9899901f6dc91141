import assert from "node:assert/strict";
import { test } from "node:test";
import { lineCounts, sidesOf } from "../src/fileChanges";
import type { ChangeKind, FileChange } from "../src/protocol";

function change(hunks: string, kind: ChangeKind = "update", truncated = false): FileChange {
  return { path: "/srv/a", kind, diff: `--- /srv/a\n+++ /srv/a\n${hunks}`, truncated };
}

const TWO_HUNKS = "@@ -2,2 +2,2 @@\n b\n-c\n+C\n@@ -5,0 +6,1 @@\n+new\n";

test("lines that look like a file's header are counted", () => {
  const counts = lineCounts(change("@@ -1,1 +1,2 @@\n--- note\n+++ i\n+@@ -1 +1 @@\n"));
  assert.deepEqual(counts, { added: 2, removed: 1 });
});

for (const end of ["\n", "\r\n"]) {
  test(`a diff that fits is shown in the whole file, with ${JSON.stringify(end)}`, () => {
    assert.deepEqual(sidesOf(change(TWO_HUNKS), "a\nb\nc\nd\ne\nf\n".replaceAll("\n", end)), {
      before: "a\nb\nc\nd\ne\nf\n",
      after: "a\nb\nC\nd\ne\nnew\nf\n",
      isWhole: true,
    });
  });
}

for (const current of ["a\nb\nedited\nd\ne\n", undefined]) {
  test(`only the hunks are shown for a file that reads ${JSON.stringify(current)}`, () => {
    assert.deepEqual(sidesOf(change(TWO_HUNKS), current), {
      before: "@@ -2,2 +2,2 @@\nb\nc\n@@ -5,0 +6,1 @@\n",
      after: "@@ -2,2 +2,2 @@\nb\nC\n@@ -5,0 +6,1 @@\nnew\n",
      isWhole: false,
    });
  });
}

test("a new file and a deleted one have an empty side", () => {
  const added = sidesOf(change("@@ -0,0 +1,2 @@\n+a\n+b\n\\ No newline at end of file\n", "add"));
  assert.deepEqual(added, { before: "", after: "a\nb", isWhole: true });
  const deleted = sidesOf(change("@@ -1,1 +0,0 @@\n-a\n", "delete"));
  assert.deepEqual(deleted, { before: "a\n", after: "", isWhole: true });
});

test("a diff that is cut short never passes for the whole change", () => {
  const { after, isWhole } = sidesOf(change("@@ -1,1 +1,9 @@\n-a\n+b", "update", true), "a\n");
  assert.equal(isWhole, false);
  assert.match(after, /b\n\n… The rest/);
});
