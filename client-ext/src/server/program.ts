import { messageOf } from "../text";
import { expandHome, run } from "./processes";

export interface Search {
  platform: NodeJS.Platform;
  /** The setting `unstuck.path`. */
  configured: string;
  privateCopies: string[];
  log: (line: string) => void;
}

/** The configured `unstuck`, else the one on PATH, else a private copy, else nothing. */
export async function findProgram(search: Search): Promise<string | undefined> {
  if (search.platform === "win32") {
    throw new Error(
      "Unstuck needs Linux or macOS terminals. On Windows, run “WSL: Reopen Folder in WSL” " +
        "from the WSL extension, and install Unstuck there.",
    );
  }
  const configured = expandHome(search.configured);
  for (const program of configured ? [configured] : ["unstuck", ...search.privateCopies]) {
    const answer = await run(program, ["--version"]).catch(messageOf);
    search.log(`${program}: ${answer}`);
    if (/^unstuck \d/.test(answer)) return program;
    if (configured) {
      throw new Error(`The setting unstuck.path names ${program}, which is no Unstuck: ${answer}`);
    }
  }
  return undefined;
}
