// OpenCode's plugin. It runs the hooks of opencode_hooks.py, with events in Claude Code's format.

import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";

/** What the command printed, or null if it failed. */
function run(command, event) {
  return new Promise((resolve) => {
    const child = spawn("/bin/sh", ["-c", command], { cwd: "/", stdio: ["pipe", "pipe", "ignore"] });
    const pieces = [];
    child.stdout.on("data", (piece) => pieces.push(piece));
    child.on("error", () => resolve(null));
    child.on("close", (code) => resolve(code === 0 ? Buffer.concat(pieces).toString() : null));
    child.stdin.on("error", () => {}); // A hook may end before it has read its event.
    child.stdin.end(JSON.stringify(event));
  }).catch(() => null);
}

export const Unstuck = async ({ directory }) => {
  const folder = process.env.UNSTUCK_HOOK;
  if (!folder) return {};
  const settings = readFileSync(`${folder}/opencode-hooks.json`, "utf8");
  const { commands, unguarded, unreachable, startOnly, usageLog } = JSON.parse(settings);
  for (const name of startOnly) delete process.env[name];
  const parents = new Map(); // A subagent has a session of its own.
  const calls = new Map(); // Each session's open calls, by their ids.
  const answers = new Map();
  const responses = new Set(); // Those under way. A fork tells of old ones, under new ids.
  let told = Promise.resolve();

  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session);
  const send = (name, session, fields) =>
    run(commands[name], {
      hook_event_name: name,
      session_id: rootOf(session),
      agent_id: parents.has(session) ? session : undefined,
      cwd: directory,
      ...fields,
    });
  // In order, since the late end of one turn would deny a held call of the next.
  const tell = (...event) => (told = told.then(() => send(...event)));

  function endTurn(session) {
    if (!calls.delete(session)) return;
    const last_assistant_message = answers.get(session);
    answers.delete(session);
    tell(parents.has(session) ? "SubagentStop" : "Stop", session, { last_assistant_message });
  }

  function endCall(session, id, result) {
    const call = calls.get(session)?.get(id);
    calls.get(session)?.delete(id);
    return call && tell("PostToolUse", session, { ...call, ...result });
  }

  function noteUsage({ id, role, time, tokens, cost }) {
    if (role !== "assistant") return;
    if (!time?.completed) responses.add(id);
    const isOwn = time?.completed ? responses.delete(id) : true;
    if (!isOwn || !(tokens?.input || tokens?.output) || !usageLog) return;
    const line = JSON.stringify({ timestamp: Date.now() / 1000, id, tokens, cost });
    try {
      appendFileSync(usageLog, `${line}\n`);
    } catch {
      // The figure stays unknown, and OpenCode works on.
    }
  }

  tell("SessionStart");
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      if (calls.has(sessionID)) return; // It joins the turn that is running.
      calls.set(sessionID, new Map());
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      if (parents.has(sessionID)) return;
      const reply = await tell("UserPromptSubmit", sessionID, { prompt });
      if (reply && typed.length) typed.at(-1).text += `\n\n${JSON.parse(reply).note}`;
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      answers.delete(sessionID);
      await told;
      const reply = await send("PreToolUse", sessionID, call);
      if (reply === null && !existsSync(unguarded)) throw new Error(unreachable);
      if (reply) throw new Error(JSON.parse(reply).reason);
      calls.set(sessionID, (calls.get(sessionID) ?? new Map()).set(callID, call));
    },

    "tool.execute.after": async ({ sessionID, callID }, result) => {
      if (typeof result?.output !== "string") return;
      const given = { tool_response: result.output, exit: result.metadata?.exit };
      const reply = await endCall(sessionID, callID, given);
      if (reply) result.output += `\n\n${JSON.parse(reply).note}`;
    },

    event: async ({ event: { type, properties } }) => {
      const { sessionID, info, part } = properties ?? {};
      if (type === "session.created" || type === "session.updated") {
        if (info.parentID) parents.set(info.id, info.parentID);
      } else if (type === "message.updated") {
        noteUsage(info);
      } else if (type === "permission.asked") {
        // These two ask about something other than the call itself.
        if (["external_directory", "doom_loop"].includes(properties.permission)) return;
        const call = calls.get(sessionID)?.get(properties.tool?.callID);
        if (call) tell("PermissionRequest", sessionID, call);
      } else if (type === "message.part.updated") {
        if (part.type === "text" && part.time?.end) answers.set(part.sessionID, part.text);
        const { status, output, error } = part.state ?? {};
        if (["completed", "error"].includes(status)) {
          endCall(part.sessionID, part.callID, { tool_response: output, error });
        }
      } else if (type === "session.idle") {
        endTurn(sessionID);
      }
    },
  };
};
