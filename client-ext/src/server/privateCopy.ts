import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../text";
import { run } from "./processes";

/** Written last, so that an install that was cut short is never used. */
const READY = "ready";
const KEPT = 3;

/**
 * The wheel that the extension carries, installed in an environment of its own.
 *
 * Each install gets a new folder, because another window may be installing too, and a shared
 * server may still be running from an older one. The latest few are kept.
 */
export class PrivateCopy {
  constructor(
    private readonly wheelFolder: string,
    private readonly storage: string,
  ) {
    mkdirSync(storage, { recursive: true });
  }

  /** Whether any release of the extension has installed one here. */
  get wasUsed(): boolean {
    return this.environments("").length > 0;
  }

  /** The installed programs that come from this very wheel. */
  programs(): string[] {
    return this.wasUsed ? this.environments(this.prefix()).map(programIn) : [];
  }

  async install(python: string, report: (step: string) => void, signal: AbortSignal) {
    const folder = await mkdtemp(join(this.storage, this.prefix()));
    try {
      report("creating a Python environment");
      await run(python, ["-I", "-m", "venv", folder], signal).catch((error: unknown) => {
        throw new Error(`${messageOf(error)} On Debian and Ubuntu, install python3-venv.`);
      });
      report("installing the server and its libraries");
      const pip = ["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
      await run(join(folder, "bin", "python"), [...pip, this.wheel()], signal).catch(
        (error: unknown) => {
          // Offline, pip ends by saying that no version of a library exists.
          const advice = "pip downloads its libraries, so check the network and any proxy.";
          throw new Error(`${advice} ${messageOf(error)}`);
        },
      );
      await writeFile(join(folder, READY), "");
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      const cause = signal.aborted ? "it was cancelled." : messageOf(error);
      throw new Error(`Unstuck could not set up its server: ${cause}`, { cause: error });
    }
    await this.dropOldest();
    return programIn(folder);
  }

  private async dropOldest(): Promise<void> {
    const madeAt = (folder: string) => statSync(join(folder, READY)).mtimeMs;
    const newestFirst = this.environments("").sort((a, b) => madeAt(b) - madeAt(a));
    for (const folder of newestFirst.slice(KEPT))
      await rm(folder, { recursive: true, force: true });
  }

  private environments(prefix: string): string[] {
    return readdirSync(this.storage)
      .filter((name) => name.startsWith(prefix))
      .map((name) => join(this.storage, name))
      .filter((folder) => existsSync(join(folder, READY)));
  }

  private prefix(): string {
    const digest = createHash("sha256").update(readFileSync(this.wheel())).digest("hex");
    return `server-${digest.slice(0, 8)}-`;
  }

  private wheel(): string {
    const name = readdirSync(this.wheelFolder).find((each) => each.endsWith(".whl"));
    if (!name) throw new Error("This build carries no server. Build it with `make vsix`.");
    return join(this.wheelFolder, name);
  }
}

function programIn(environment: string): string {
  return join(environment, "bin", "unstuck");
}
