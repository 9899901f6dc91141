// Claude Code's plugin module. It logs cost and quota for claude_usage.py, and changes nothing.

const LOG = "usage.jsonl"; // Replaced by the whole path.

// The CLI's figure is a conversation's whole cost, also from before this process.
let last = {};

async function report($) {
  try {
    const conversation = await $.session.id();
    const { cost: total, rateLimits = [] } = await $.session.usage();
    const now = { conversation, usd: total?.usd ?? 0, limits: JSON.stringify(rateLimits) };
    const cost = conversation === last.conversation ? now.usd - last.usd : 0;
    const isNews = cost > 0 || now.limits !== last.limits;
    last = now;
    if (!isNews) return;
    const stdin = `${JSON.stringify({ timestamp: Date.now() / 1000, cost, rateLimits })}\n`;
    await $.process.run(["/bin/sh", "-c", 'cat >> "$0"', LOG], { stdin });
  } catch {
    // A figure that can't be had stays unknown, and the CLI works on.
  }
}

export function register(on) {
  on("session.start", async ($, e, next) => (await report($), next(e)));
  on("turn.start", async ($, e, next) => (await report($), next(e)));
  on("tool.call", async ($, e, next) => (await report($), next(e)));
  on("turn.complete", async ($, e, next) => (await report($), next(e)));
  on("session.measure", async ($, e, next) => (await report($), next(e)));
  on("session.end", async ($, e, next) => (await report($), next(e)));
  on("session.compact", async ($, e, next) => {
    await report($);
    const result = await next(e);
    await report($);
    return result;
  });
}
