"""The table of methods. Dispatch, the schema and the reference all come from it."""

from __future__ import annotations

from attrs import frozen

from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Explanation, Snapshot
from unstuck.wire import changes as c
from unstuck.wire import guarding as g
from unstuck.wire import landing as w
from unstuck.wire import messages as m
from unstuck.wire import notifications as n
from unstuck.wire import resuming as r
from unstuck.wire import server as s


@frozen
class Method:
    params: type
    result: type | None
    summary: str


REQUESTS = {
    "agent/spawn": Method(m.SpawnParams, Snapshot, "Start an agent in a new PTY."),
    "agent/snapshot": Method(m.SnapshotParams, Snapshot, "Describe one agent."),
    "agent/list": Method(m.NoParams, m.AgentList, "Describe every agent."),
    "agent/approve": Method(m.ApproveParams, Snapshot, "Answer a prompt for a person."),
    "agent/answer": Method(m.AnswerParams, Snapshot, "Pick options or give text, and submit."),
    "agent/deny": Method(m.DenyParams, Snapshot, "Refuse or dismiss a prompt."),
    "agent/cancelCountdown": Method(m.PromptParams, Snapshot, "Leave a prompt to a person."),
    "agent/send": Method(m.SendParams, Snapshot, "Submit a message; answers once it is taken."),
    "agent/queue": Method(m.QueueParams, m.TaskList, "List, clear or resume its queued tasks."),
    "agent/input": Method(m.InputParams, None, "Type a person's keys."),
    "agent/resize": Method(m.ResizeParams, None, "Set the terminal's size."),
    "agent/attach": Method(m.AgentParams, m.Repaint, "Get the screen, then its output."),
    "agent/detach": Method(m.AgentParams, None, "Stop the output."),
    "agent/follow": Method(m.AgentParams, None, "Hear of no other agent from now on."),
    "agent/wait": Method(m.WaitParams, Snapshot, "Wait for a state, a prompt or a turn's end."),
    "agent/configure": Method(m.ConfigureParams, Snapshot, "Change the mode or settings."),
    "agent/explain": Method(m.AgentParams, Explanation, "Say why it is read as it is."),
    "agent/history": Method(m.HistoryParams, m.History, "Read the audit log."),
    "agent/turns": Method(m.TurnsParams, m.TurnList, "Read its messages and whole replies."),
    "agent/markSeen": Method(m.SeenParams, Snapshot, "Say that a person has seen what needs them."),
    "agent/recover": Method(m.AgentParams, Snapshot, "Carry out the recommendation now."),
    "agent/interrupt": Method(m.AgentParams, Snapshot, "Stop its turn; answers once it rests."),
    "agent/restart": Method(m.AgentParams, Snapshot, "Start it again, in its conversation."),
    "agent/handover": Method(m.HandoverParams, Snapshot, "Put another CLI in its place."),
    "agent/kill": Method(m.AgentParams, Snapshot, "End it and its processes. It stays listed."),
    "agent/remove": Method(m.RemoveParams, None, "End it if need be, and drop it from the list."),
    "agent/diff": Method(c.DiffParams, c.Diff, "Show what its tasks changed."),
    "agent/undo": Method(c.UndoParams, c.Undo, "Put back the files that its tasks changed."),
    "agent/worktree": Method(m.AgentParams, c.WorktreeState, "Say whether its worktree can go."),
    "agent/land": Method(w.LandParams, w.WorktreePlan, "Bring its work onto its base branch."),
    "agent/discard": Method(w.DiscardParams, w.WorktreePlan, "Remove it, with its worktree."),
    "worktree/checkName": Method(w.NameParams, w.NameVerdict, "Judge a name for a worktree."),
    "agent/resume": Method(r.ResumeParams, r.Resumed, "Bring back agents of a server that ended."),
    "agent/resumable": Method(m.NoParams, r.ResumableList, "List those that can be brought back."),
    "guard/check": Method(g.GuardCheckParams, g.Verdict, "Ask the guard about a command."),
    "guard/allow": Method(m.PromptParams, Snapshot, "Approve, and pass it in this project always."),
    "learned/list": Method(m.NoParams, g.LearnedList, "List learned prompts and allowed commands."),
    "learned/forget": Method(g.ForgetParams, None, "Forget one of them."),
    "server/hello": Method(
        s.HelloParams, s.ServerInfo, "Give the client's folder and environment."
    ),
    "server/inherit": Method(s.InheritParams, None, "Give the client's umask and limits."),
    "server/info": Method(m.NoParams, s.ServerInfo, "Describe the server. Also serves as a ping."),
    "server/presets": Method(m.NoParams, s.PresetList, "List what can be started."),
    "server/modes": Method(m.NoParams, s.ModeList, "List the modes, worded for a picker."),
    "server/pause": Method(s.PauseParams, s.ServerInfo, "Pause or resume all automation."),
    "server/metrics": Method(m.NoParams, s.Metrics, "Read the Prometheus metrics."),
    "server/stop": Method(s.StopParams, None, "End the server and its agents."),
}

NOTIFICATIONS = {
    "agent/stateChanged": Method(n.StateChanged, None, "An agent has appeared or changed."),
    "agent/action": Method(Action, None, "An answer or a recovery step was taken."),
    "agent/output": Method(n.Output, None, "An attached agent wrote to its terminal."),
    "agent/hook": Method(n.HookHeard, None, "An attached agent's hook reported something."),
    "agent/removed": Method(m.AgentParams, None, "An agent has left the list."),
    "worktree/progress": Method(w.Progress, None, "This client's spawn or landing has gone on."),
    "server/changed": Method(s.ServerInfo, None, "The server, or what it can resume, has changed."),
}
