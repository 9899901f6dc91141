import type { Offer, Prompt } from "../src/protocol";
import type { Agent } from "../src/agentList";

export function agent(agentId: string, changes: Partial<Agent> = {}): Agent {
  return {
    generation: 1,
    agentId,
    name: agentId,
    pid: 100,
    cliType: "claude",
    command: ["claude"],
    cwd: "/srv/shop",
    exitCode: null,
    activity: {
      state: "waiting",
      since: 0,
      duration: 0,
      confidence: 1,
      tool: null,
      error: null,
      velocity: 0,
      tokenVelocity: 0,
    },
    health: { status: "healthy", reason: null },
    attention: null,
    prompt: null,
    approval: {
      mode: "manual",
      phase: "idle",
      deadline: null,
      notice: null,
      until: null,
      paused: false,
      coverage: "prompts",
    },
    statusLine: "",
    transitions: [],
    answer: null,
    recommendation: null,
    atInputBox: false,
    restartRepeats: false,
    changes: null,
    checkpointNotice: null,
    folderNotice: null,
    queue: null,
    foregroundNotice: null,
    hooksNotice: null,
    configNotice: null,
    project: { root: "/srv/shop", repository: "shop", branch: "main", worktree: null },
    origin: null,
    cols: 80,
    rows: 24,
    screen: null,
    offers: [],
    notices: [],
    work: null,
    card: {
      state: "Ready",
      since: 0,
      note: "",
      lines: [],
      used: "",
      mode: "Manual",
      health: "Healthy",
      speed: "",
      guards: "",
    },
    check: null,
    findings: [],
    attentionSince: null,
    usage: null,
    quota: null,
    caps: {},
    commandSigns: ["/", "!"],
    ...changes,
  };
}

export function offer(id: string, label: string, row = "prompt"): Offer {
  const [method, brief] = [`agent/${id}`, label.toLowerCase()];
  return {
    id,
    method,
    params: {},
    label,
    brief,
    row,
    key: null,
    caution: null,
    text: null,
    planned: false,
  };
}

export const APPROVE = offer("approve", "Approve");
export const DENY = offer("deny", "Deny");

export function asking(
  agentId: string,
  changes: Partial<Prompt> = {},
  offers = [APPROVE, DENY],
): Agent {
  const prompt: Prompt = {
    id: "p1",
    kind: "command",
    subject: "npm test",
    truncated: false,
    text: "",
    score: 3,
    options: [],
    hold: null,
    guarded: false,
    canAllowHere: false,
    canApprove: true,
    cwd: null,
    tool: null,
    arguments: null,
    changes: [],
    offScreen: false,
    question: null,
    multiSelect: false,
    acceptsText: false,
    plan: null,
    canDenyWithMessage: false,
    summary: changes.subject ?? "npm test",
    needsText: false,
    asks: "wants to run",
    isChoice: false,
    ...changes,
  };
  return agent(agentId, { attention: "prompt", prompt, offers });
}
