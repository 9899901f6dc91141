import assert from "node:assert/strict";
import { test } from "node:test";
import { arrange, keepSelection } from "../src/agentList";
import { agent, asking } from "./agent";

test("agents are listed by attention, and otherwise as they were spawned", () => {
  const spawned = [null, "done", "stalled", null, "error", "prompt"] as const;
  const listed = arrange(spawned.map((attention, n) => agent(`a${n}`, { attention })));
  assert.equal(listed.map((each) => each.agentId).join(" "), "a5 a4 a2 a1 a0 a3");
});

test("namesakes are told apart", () => {
  const agents = [agent("a1", { name: "api" }), agent("a2", { name: "api" }), agent("a3")];
  const names = arrange(agents).map((each) => each.name);
  assert.deepEqual(names, ["api (a1)", "api (a2)", "a3"]);
});

test("the buttons stay with their prompt when another comes first", () => {
  assert.equal(keepSelection(asking("a2"), [asking("a1"), asking("a2")])?.agentId, "a2");
});

test("an agent's next prompt takes its turn behind the others", () => {
  assert.equal(
    keepSelection(asking("a2"), [asking("a1"), asking("a2", { id: "p2" })])?.agentId,
    "a1",
  );
});

test("this window's agents come first, and the others name their project", () => {
  const project = { root: "/srv/blog", repository: "blog", branch: null, worktree: null };
  const agents = [{ ...asking("far"), project }, agent("near")];
  const names = arrange(agents, ({ name }) => name === "near").map(({ name }) => name);
  assert.deepEqual(names, ["near", "far in blog"]);
});

test("another project's prompt gives way to this window's", () => {
  const far = { ...asking("far"), elsewhere: { name: "far" } };
  assert.equal(keepSelection(far, [asking("near"), far])?.agentId, "near");
});
