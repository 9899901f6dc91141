import assert from "node:assert/strict";
import { test } from "node:test";
import type { Prompt } from "../src/protocol";
import { titleOf } from "../src/wording";
import { asking } from "./agent";

function title(changes: Partial<Prompt>): string | null {
  const { prompt, project } = asking("a1", changes);
  return prompt && titleOf(prompt, project.root);
}

test("only an edit inside the project is named from its root", () => {
  assert.equal(title({ kind: "edit", subject: "/srv/shop/src/total.ts" }), "src/total.ts");
  assert.equal(title({ kind: "edit", subject: "/srv/shop2/total.ts" }), "/srv/shop2/total.ts");
  assert.equal(title({ kind: "command", subject: "/srv/shop/rm" }), "/srv/shop/rm");
});
