import assert from "node:assert/strict";
import { test } from "node:test";
import { TabSize } from "../src/terminal/tabSize";

const PLACEHOLDER = { columns: 80, rows: 30 };
const PANEL = { columns: 125, rows: 13 };

function opened(size: TabSize, dimensions: typeof PANEL): TabSize {
  size.opened(dimensions);
  assert.equal(size.changed(dimensions), undefined);
  return size;
}

test("a tab that is not laid out has no size", () => {
  assert.equal(opened(new TabSize(), PLACEHOLDER).measured, undefined);
});

test("the placeholder does not replace a size that came before it", () => {
  const size = new TabSize();
  size.changed(PANEL);
  assert.deepEqual(opened(size, PLACEHOLDER).measured, { cols: 125, rows: 13 });
});

test("a tab can really become 80x30", () => {
  assert.deepEqual(opened(new TabSize(), PANEL).changed(PLACEHOLDER), { cols: 80, rows: 30 });
});

test("a size that was never reported is learned from the terminal", () => {
  const size = opened(new TabSize(), PLACEHOLDER);
  assert.deepEqual(size.replied("\x1b[8;30;80t"), {});
  assert.deepEqual(size.replied("\x1b[8;13;111t"), { size: { cols: 111, rows: 13 } });
  size.changed(PANEL);
  assert.deepEqual([size.question, size.replied("\x1b[8;13;111t")], ["", {}]);
});
