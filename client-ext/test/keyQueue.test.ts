import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { KeyQueue } from "../src/terminal/keyQueue";

/** A queue whose server has taken "a", and is lost as it gets the next key. */
async function afterALoss(...keys: string[]) {
  const server = { isUp: true, got: [] as string[] };
  const queue = new KeyQueue((key) => {
    if (server.isUp) server.got.push(key);
    return Promise.resolve(server.isUp);
  });
  queue.open();
  queue.add("a");
  await settle();
  server.isUp = false;
  for (const key of keys) queue.add(key);
  await settle();
  queue.pause();
  server.isUp = true;
  return { server, queue };
}

test("the next server gets the keys in order, without outdated reports", async () => {
  const { server, queue } = await afterALoss("\x1b[<35;4;2M", "b", "\x1b[O", "c", "\r");
  assert.equal(queue.isInDoubt, false);
  queue.open();
  queue.add("d");
  await settle();
  assert.deepEqual(server.got, ["a", "b", "c", "\r", "d"]);
});

test("a control key that had no answer is in doubt", async () => {
  assert.equal((await afterALoss("\x03", "b")).queue.isInDoubt, true);
  assert.equal((await afterALoss("b", "\x03")).queue.isInDoubt, false);
});

test("keys that are withdrawn come back as text, and are never sent", async () => {
  const { server, queue } = await afterALoss("b", "x", "\x7f", "\x1b[200~c\rd\x1b[201~", "\x1b[A");
  assert.equal(queue.withdraw(), "bc\nd");
  queue.open();
  await settle();
  assert.deepEqual(server.got, ["a"]);
  queue.pause();
  queue.add("\x1b[I");
  assert.equal(queue.withdraw(), undefined);
});
