import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import {
  type ModeChoice,
  type Notifications,
  protocolRevision,
  protocolVersion,
  type Requests,
  type ServerInfo,
  type Snapshot,
} from "../protocol";
import { settings } from "../settings";
import { messageOf } from "../text";
import { Connection, NoAnswer } from "./connection";
import type { Installer } from "./installer";
import { launchOptions, run } from "./processes";
import { isOlder } from "./releases";

const RECONNECT_TRIES = 3;
// A server that is lost this often within the window is left down until a person asks.
const MAX_LOSSES = 5;
const LOSS_WINDOW_MS = 60_000;

export type Status =
  | { kind: "off" | "starting" }
  | { kind: "running"; info: ServerInfo }
  | { kind: "restarting" | "failed"; reason: string; isTooOld?: boolean };

class TooOld extends Error {
  constructor(version: string) {
    super(
      `The running Unstuck server, ${version}, is too old for this extension. Once the ` +
        "`unstuck` program is up to date, Reload Server replaces it, and its agents run on.",
    );
  }
}

/** Keeps this window connected to a server. Starts and restarts are queued, and never overlap. */
export class Server {
  status: Status = { kind: "off" };
  /** Rises when a new server has not taken the last one's agents over, and so reuses their ids. */
  generation = 0;
  /** Read once for each connection, so that the mode picker follows another with no gap. */
  modes: readonly ModeChoice[] = [];

  private connection: Connection | undefined;
  private lastInfo: ServerInfo | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private lossTimes: number[] = [];
  private readonly notifications = new EventEmitter();
  private readonly progressed = new vscode.EventEmitter<string>();
  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly connected = new vscode.EventEmitter<{
    snapshots: Snapshot[];
    isTakeover: boolean;
  }>();
  private readonly replaced = new vscode.EventEmitter<string>();
  private readonly outdated = new vscode.EventEmitter<ServerInfo>();
  /** A step of a request of this window that takes long. */
  readonly onDidProgress = this.progressed.event;
  readonly onDidChangeStatus = this.statusChanged.event;
  /** Gives the agents that the server has already. */
  readonly onDidConnect = this.connected.event;
  /** A server was lost with its agents, and a new one runs. Gives the cause of the loss. */
  readonly onDidReplace = this.replaced.event;
  /** The shared server is older than the installed program. */
  readonly onDidFindOutdated = this.outdated.event;

  constructor(
    private readonly installer: Installer,
    private readonly version: string,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.on("worktree/progress", ({ text }) => this.progressed.fire(text));
    this.on("server/changed", (info) => this.setStatus({ kind: "running", info }));
  }

  get info(): ServerInfo | undefined {
    return this.status.kind === "running" ? this.status.info : undefined;
  }

  /** Starts the server unless it runs. Resolves to whether it does. */
  start(): Promise<boolean> {
    return this.enqueue(async () => {
      if (this.connection) return;
      this.setStatus({ kind: "starting" });
      await this.connect(await this.installer.program());
    });
  }

  /** The program makes it from the stored files, so it also covers servers that have gone. */
  async report(): Promise<string> {
    return run(await this.installer.program(), ["report", "--html"]);
  }

  /** Connects afresh, if there is anything to connect to without a first download. */
  async reconnect(): Promise<void> {
    // Leaving a server of this window's own would end its agents.
    if (this.info?.shared === false) return;
    await this.enqueue(() => this.close());
    if (await this.installer.isSetUp()) await this.start();
  }

  /** Ends the server, a shared one too, and starts another. */
  restart(): Promise<boolean> {
    return this.enqueue(async () => {
      await this.close();
      this.setStatus({ kind: "starting" });
      const program = await this.installer.program();
      await this.stopShared(program);
      await this.connect(program);
    });
  }

  /** Replaces the shared server with the installed version. Rejects with the cause. */
  async reload(): Promise<void> {
    // The connection breaks meanwhile, and is made again as after any loss.
    this.log.info(await run(await this.installer.program(), ["reload"]));
    await this.start();
  }

  async close(): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    this.setStatus({ kind: "off" });
    await connection?.close();
  }

  async request<M extends keyof Requests>(method: M, params: Requests[M]["params"]) {
    if (!this.connection) throw new Error("The Unstuck server is not running.");
    return this.connection.request(method, params);
  }

  /** The handler also applies to every later connection. */
  on<M extends keyof Notifications>(method: M, handler: (params: Notifications[M]) => void) {
    this.notifications.on(method, handler);
  }

  private async connect(program: string, mayBeHung = false): Promise<void> {
    const connection = new Connection(program, this.log);
    try {
      for (const method of this.notifications.eventNames().map(String)) {
        connection.on(method, (params) => {
          if (connection === this.connection) this.notifications.emit(method, params);
        });
      }
      await connection.start(mayBeHung);
      const hello = { version: this.version, ...launchOptions() };
      const info = await connection.withTimeout(connection.request("server/hello", hello));
      if (info.protocolVersion !== protocolVersion) {
        throw new Error(`its release, ${info.version}, does not fit this extension`);
      }
      if (((info as Partial<ServerInfo>).protocolRevision ?? 0) < protocolRevision) {
        throw new TooOld(info.version);
      }
      this.modes = (await connection.withTimeout(connection.request("server/modes", {}))).choices;
      const { agents } = await connection.withTimeout(connection.request("agent/list", {}));
      this.connection = connection;
      const isTakeover = !!this.lastInfo && hasSameAgents(this.lastInfo, info);
      if (!isTakeover) this.generation += 1;
      this.lastInfo = info;
      // The agents come first, so that no listener sees the old ones with the new server.
      this.status = { kind: "running", info };
      this.connected.fire({ snapshots: agents, isTakeover });
      this.statusChanged.fire();
      this.log.info(`Connected to server ${info.pid}`);
      void connection.untilLost().then((cause) => this.onLost(connection, info, cause));
      if (info.shared) void this.compareWithInstalled(info, program);
    } catch (cause) {
      connection.kill();
      if (cause instanceof TooOld) throw cause;
      throw new Error(`The Unstuck server did not start: ${messageOf(cause)}`, { cause });
    }
  }

  private async compareWithInstalled(info: ServerInfo, program: string): Promise<void> {
    const installed = await run(program, ["--version"]).catch(() => "");
    if (isOlder(info.version, installed)) this.outdated.fire(info);
  }

  private onLost(connection: Connection, lost: ServerInfo, cause: Error): void {
    if (connection !== this.connection) return;
    this.connection = undefined;
    connection.kill();
    if (this.info?.stopping) {
      this.setStatus({ kind: "starting" });
      void this.enqueue(async () => this.recover(await this.installer.program()));
      return;
    }
    this.log.error(`Lost the server: ${cause.message}`);
    this.setStatus({ kind: "restarting", reason: cause.message });
    const now = Date.now();
    this.lossTimes = [...this.lossTimes.filter((time) => now - time < LOSS_WINDOW_MS), now];
    void this.enqueue(async () => {
      if (this.lossTimes.length >= MAX_LOSSES) {
        throw new Error(`The Unstuck server keeps stopping: ${cause.message}`);
      }
      await this.recover(await this.installer.program(), cause instanceof NoAnswer);
      if (lost.keeperPid && this.info?.keeperPid === lost.keeperPid) this.lossTimes.pop();
      else if (this.info?.pid !== lost.pid) this.replaced.fire(cause.message);
    });
  }

  /** A shared server holds everyone's agents, so it goes only if a new client gets no answer. */
  private async recover(program: string, wasSilent = false): Promise<void> {
    for (let attempt = 1; !this.connection; attempt++) {
      try {
        await this.connect(program, wasSilent && attempt === 1);
      } catch (error) {
        if (attempt === RECONNECT_TRIES || error instanceof TooOld) throw error;
        const isHung = error instanceof Error && error.cause instanceof NoAnswer;
        await (isHung ? this.replaceHung(program) : sleep(1000));
      }
    }
  }

  /** Only a server that has no keeper has to take its agents with it. */
  private async replaceHung(program: string): Promise<void> {
    if (!settings().shared) return;
    try {
      this.log.info(await run(program, ["reload"]));
    } catch (error) {
      if (messageOf(error).includes("has no keeper")) await this.stopShared(program);
      else throw error;
    }
  }

  private async stopShared(program: string): Promise<void> {
    if (settings().shared) this.log.info(await run(program, ["stop", "--yes"]).catch(messageOf));
  }

  private enqueue(job: () => Promise<void>): Promise<boolean> {
    const done = this.queue.then(job).then(
      () => this.connection !== undefined,
      (error: unknown) => {
        this.log.error(messageOf(error));
        this.setStatus({
          kind: "failed",
          reason: messageOf(error),
          isTooOld: error instanceof TooOld,
        });
        return false;
      },
    );
    this.queue = done;
    return done;
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.statusChanged.fire();
  }
}

function hasSameAgents(last: ServerInfo, next: ServerInfo): boolean {
  return last.pid === next.pid || (last.keeperPid !== null && last.keeperPid === next.keeperPid);
}
