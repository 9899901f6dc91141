import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient } from "vscode-languageclient/node";
import type { Requests } from "../protocol";
import { settings } from "../settings";
import { lastLines } from "../text";
import { launchOptions } from "./processes";

const PING_INTERVAL_MS = 2000;
// Several programs start one after another, which takes a while on a busy machine.
const START_SECONDS = 60;
const STDERR_KEPT = 2000;

export class NoAnswer extends Error {
  constructor() {
    super("it stopped answering");
  }
}

/** One `unstuck serve` process, and the language client on its stdio. */
export class Connection {
  /** Resolves with the cause when the process has ended. */
  private readonly ended: Promise<Error>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly client: LanguageClient;

  constructor(program: string, log: vscode.LogOutputChannel) {
    const args = settings().shared ? ["serve", "--shared"] : ["serve"];
    log.info(`Starting ${program} ${args.join(" ")}`);
    this.child = spawn(program, args, launchOptions());
    this.ended = causeOfEnd(this.child, log);
    const streams = { reader: this.child.stdout, writer: this.child.stdin };
    this.client = new QuietClient("unstuck", "Unstuck", () => Promise.resolve(streams), {
      outputChannel: log,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => ({ action: CloseAction.DoNotRestart }),
      },
    });
  }

  /** @param mayBeHung The server has just left a ping unanswered, so this is no slow start. */
  async start(mayBeHung: boolean): Promise<void> {
    // When the pipe breaks, the process's stderr says more than the client's error does.
    const explained = this.client.start().catch(async (error: unknown) => {
      throw await Promise.race([this.ended, sleep(1000, error)]);
    });
    await this.withTimeout(explained, mayBeHung ? 0 : START_SECONDS);
  }

  request<M extends keyof Requests>(method: M, params: Requests[M]["params"]) {
    return this.client.sendRequest<Requests[M]["result"]>(method, params);
  }

  on(method: string, handler: (params: unknown) => void): void {
    this.client.onNotification(method, handler);
  }

  /** Resolves with the cause when the server ends or stops answering. */
  untilLost(): Promise<Error> {
    return Promise.race([this.ended, this.untilUnresponsive()]);
  }

  /** Counts one-second sleeps, not clock time, so a suspend is not taken for a hung server. */
  async withTimeout<T>(reply: Promise<T>, leastSeconds = 0): Promise<T> {
    const settled = reply.then(
      () => true,
      () => true,
    );
    const seconds = Math.max(leastSeconds, settings().serverTimeoutSeconds);
    for (let second = 0; second < seconds; second++) {
      if (await Promise.race([settled, sleep(1000, false)])) return reply;
    }
    throw new NoAnswer();
  }

  /** A shared server only loses a client. A private one ends, with its agents. */
  async close(): Promise<void> {
    await this.client.stop().catch(() => this.kill());
  }

  kill(): void {
    this.child.kill("SIGKILL");
  }

  private async untilUnresponsive(): Promise<Error> {
    while (this.client.isRunning()) {
      const reply = await this.withTimeout(this.request("server/info", {})).catch(
        (e: unknown) => e,
      );
      if (reply instanceof NoAnswer) return reply;
      await sleep(PING_INTERVAL_MS);
    }
    return new Error("it closed the connection");
  }
}

/** Logs its errors and raises no notification: `Server` says what went wrong, once. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

function causeOfEnd(child: ChildProcessWithoutNullStreams, log: vscode.LogOutputChannel) {
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    log.warn(text.trimEnd());
    stderr = (stderr + text).slice(-STDERR_KEPT);
  });
  return new Promise<Error>((resolve) => {
    child.on("error", resolve);
    child.on("close", (code, signal) => {
      const exit = code ? `it exited with status ${code}` : "it closed the connection";
      const end = signal ? `it was ended by ${signal}` : exit;
      resolve(new Error((code && lastLines(stderr)) || end));
    });
  });
}
