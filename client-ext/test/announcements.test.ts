import assert from "node:assert/strict";
import { test } from "node:test";
import { announce, noticeKey } from "../src/announcements";
import type { Agent } from "../src/agentList";
import { agent, asking } from "./agent";

function check(agents: Agent[], ...expected: string[][]): void {
  const shown = announce(agents).map(([, message, ...buttons]) => [
    message,
    ...buttons.map(([title]) => title),
  ]);
  assert.deepEqual(shown, expected);
}

test("a held command", () => {
  check(
    [
      asking("api", {
        subject: "rm -r data",
        hold: "a recursive delete",
        guarded: true,
        canAllowHere: true,
      }),
    ],
    [
      "api wants to run: “rm -r data” Held: a recursive delete",
      ...["Show", "Review", "Deny", "Always Allow Here"],
    ],
  );
});

test("a question can't be approved", () => {
  check(
    [asking("api", { kind: "question", subject: "Which port?", canApprove: false })],
    ["api has a question: “Which port?”", "Show", "Deny"],
  );
});

test("the server says what can be approved, whatever the kind", () => {
  check([asking("api", { canApprove: false })], ["api wants to run: “npm test”", "Show", "Deny"]);
});

test("every file is named beside Approve", () => {
  const summary = "3 files: delete a, b; change README.md";
  check(
    [asking("api", { kind: "edit", subject: "README.md", summary })],
    [`api wants to edit: “${summary}”`, "Show", "Approve", "Deny"],
  );
});

test("what is held or not shown whole is reviewed on its card", () => {
  const long = { subject: `echo ${"a".repeat(400)}` };
  for (const fields of [{ guarded: true }, { truncated: true }, { kind: "plan" } as const, long]) {
    const [[, , ...buttons] = []] = announce([asking("api", fields)]);
    assert.deepEqual(
      buttons.map(([title]) => title),
      ["Show", "Review", "Deny"],
    );
  }
});

test("a failure offers its recommendation", () => {
  const failed = agent("api", {
    attention: "error",
    health: { status: "unhealthy", reason: "Exited with 1" },
    recommendation: { action: "restart", reason: "", source: "rules", dueAt: null, resetAt: null },
  });
  check([failed], ["api has failed: Exited with 1", "Show", "Restart Now"]);
});

test("a burst is grouped by kind", () => {
  check(
    [asking("api"), asking("web"), agent("docs", { attention: "done", answer: "All set." })],
    ["2 agents need an answer: api, web", "Show Agents"],
    ["docs has finished: All set.", "Show"],
  );
});

test("every button names its prompt and its server", () => {
  const [[, , ...buttons] = []] = announce([asking("a1", { id: "p7" })]);
  const target = { generation: 1, agentId: "a1", promptId: "p7" };
  assert.deepEqual(
    buttons.map(([, , aim]) => aim),
    [target, target, target],
  );
});

test("the same ids from another server are news", () => {
  assert.notEqual(noticeKey(asking("a1")), noticeKey({ ...asking("a1"), generation: 2 }));
});
