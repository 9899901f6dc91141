import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { Troubles } from "../src/troubles";
import { agent } from "./agent";

const failed = (agentId: string) => agent(agentId, { attention: "error" });

test("a notice closes when the last of its agents has recovered", () => {
  const [troubles, close] = [new Troubles(), mock.fn()];
  troubles.add([failed("a1"), failed("a2")], close);
  assert.deepEqual(troubles.settle([agent("a1"), failed("a2")]), [agent("a1")]);
  assert.equal(close.mock.callCount(), 0);
  assert.deepEqual(troubles.settle([agent("a1"), agent("a2")]), [agent("a2")]);
  assert.equal(close.mock.callCount(), 1);
});

test("an agent that was killed or removed has not recovered", () => {
  const [troubles, close] = [new Troubles(), mock.fn()];
  troubles.add([failed("a1"), failed("a2")], close);
  assert.deepEqual(troubles.settle([agent("a1", { exitCode: 143 })]), []);
  assert.equal(close.mock.callCount(), 1);
});
