import assert from "node:assert/strict";
import { test } from "node:test";
import { announce, noticeKey } from "../src/announcements";
import type { Agent } from "../src/agentList";
import { agent, APPROVE, asking, DENY, offer } from "./agent";

function check(agents: Agent[], ...expected: string[][]): void {
  const shown = announce(agents).map(([, message, ...buttons]) => [
    message,
    ...buttons.map(([title]) => title),
  ]);
  assert.deepEqual(shown, expected);
}

test("a held command", () => {
  const offers = [{ ...APPROVE, caution: "Held" }, DENY, offer("allowHere", "Always Allow Here")];
  check(
    [asking("api", { subject: "rm -r data", hold: "a recursive delete" }, offers)],
    [
      "api wants to run: “rm -r data” Held: a recursive delete",
      ...["Show", "Review", "Deny", "Always Allow Here"],
    ],
  );
});

test("the server says what can be approved, whatever the kind", () => {
  check([asking("api", {}, [DENY])], ["api wants to run: “npm test”", "Show", "Deny"]);
});

test("every file is named beside Approve", () => {
  const summary = "3 files: delete a, b; change README.md";
  check(
    [asking("api", { asks: "wants to edit", subject: "README.md", summary })],
    [`api wants to edit: “${summary}”`, "Show", "Approve", "Deny"],
  );
});

test("what it has no room for is reviewed on its card", () => {
  check(
    [asking("api", { subject: "a".repeat(401) })],
    [`api wants to run: “${"a".repeat(399)}…”`, "Show", "Review", "Deny"],
  );
});

test("a failure offers its recommendation", () => {
  const failed = agent("api", {
    attention: "error",
    health: { status: "unhealthy", reason: "Exited with 1" },
    recommendation: { action: "restart", reason: "", source: "rules", dueAt: null, resetAt: null },
    offers: [offer("recover", "Restart Now", "main")],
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
