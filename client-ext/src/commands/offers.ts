/** Carries out any offer of the server: asks what it says to ask, then sends its request. */

import * as vscode from "vscode";
import type { Agent, Target } from "../agentList";
import type { Offer, Requests, Snapshot } from "../protocol";
import { inline, messageOf } from "../text";
import { confirm, requireAgent } from "./checks";
import type { Context } from "./context";
import { warnIfUnstored } from "./tasks";

export async function acceptOffer(
  context: Context,
  { name }: Agent,
  target: Target,
  offer: Offer,
  title: string,
): Promise<void> {
  const { label, caution, text } = offer;
  const question = `${label}${label.includes(" ") ? ":" : ""} ${name}?`;
  if (caution && !(await confirm(question, caution, label))) return;
  if (!text) {
    await send(context, target, offer);
    return;
  }
  const box: vscode.InputBoxOptions = {
    title: `${title}: ${inline(name, 60)}`,
    ignoreFocusOut: true,
  };
  while ((box.value = await vscode.window.showInputBox(box))) {
    try {
      const after = await send(context, target, offer, { [text.param]: box.value });
      if (offer.params.queue) warnIfUnstored(after as Snapshot);
      return;
    } catch (error) {
      // The box opens again, so that the text is not lost.
      box.prompt = inline(messageOf(error));
    }
  }
}

function send(context: Context, target: Target, { method, params }: Offer, more: object = {}) {
  requireAgent(context, target);
  return context.server.request(method as keyof Requests, { ...params, ...more });
}
