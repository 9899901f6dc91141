/** The text of the read-only documents. */

import type { Action, Explanation } from "./protocol";
import { visible } from "./text";

const LONGEST_KEYS = 12;

export function explanationText({ snapshot, rules, signals, decision }: Explanation): string {
  const { activity, approval, prompt } = snapshot;
  const sections: [string, string[]][] = [
    [
      `${snapshot.name} (${snapshot.cliType}, PID ${snapshot.pid})`,
      [
        `${snapshot.card.state} (${activity.state}), with confidence ${activity.confidence}`,
        snapshot.statusLine,
        `Mode ${approval.mode}, phase ${approval.phase}`,
      ],
    ],
    ["Decision", [decision]],
    ["Prompt", prompt ? [`${prompt.kind}, score ${prompt.score}`, prompt.text] : []],
    ["Rules that matched", rules.map(({ rule, text }) => `${rule}: ${JSON.stringify(text)}`)],
    ["Signals", Object.entries(signals).map(([name, value]) => `${name}: ${value}`)],
    ["Screen", snapshot.screen ?? []],
  ];
  const blocks = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => `${title}\n${lines.join("\n").trimEnd().replace(/^/gm, "  ")}\n`);
  return visible(blocks.join("\n"));
}

/** False for the single keys that fill in a form. Its answer is an action of its own. */
export function isWorthTelling({ action }: Action): boolean {
  return action !== "select";
}

/** One line an action, newest first. Quoting keeps an agent's text from forging a line. */
export function auditLogText(actions: Action[]): string {
  const lines = actions
    .filter(isWorthTelling)
    .map(({ timestamp, name, action, actor, subject, keys, reason }) =>
      [
        // Swedish writes local time the ISO way.
        new Date(timestamp).toLocaleString("sv"),
        JSON.stringify(name),
        `${action} by ${actor}`,
        subject !== null && JSON.stringify(subject),
        // A whole message would push the cause out of sight.
        keys !== "" && keys.length <= LONGEST_KEYS && `keys ${JSON.stringify(keys)}`,
        `(${reason.replaceAll("\n", " ")})`,
      ]
        .filter(Boolean)
        .join("  "),
    );
  return visible(lines.reverse().join("\n")) || "Nothing has been answered or recovered yet.";
}
