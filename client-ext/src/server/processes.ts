/** How the extension runs other programs. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { lastLines } from "../text";

// These make a program believe that it is the extension host. Agents must not inherit them.
const EDITOR_VARIABLES = /^(ELECTRON_|VSCODE_)/;
const OUTPUT_BYTES = 256 * 1024 * 1024;

/** Never in the workspace, so that no file in a project can stand in for a program or a module. */
export function launchOptions(): { cwd: string; env: Record<string, string> } {
  const inherited = Object.entries(process.env).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && !EDITOR_VARIABLES.test(entry[0]),
  );
  return { cwd: homedir(), env: Object.fromEntries(inherited) };
}

/** Resolves to what the program printed. Rejects with the cause. */
export function run(program: string, args: string[], signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { ...launchOptions(), signal, maxBuffer: OUTPUT_BYTES };
    const child = execFile(program, args, options, (error, out, err) => {
      if (!error) resolve(out.trim());
      else if (error.code === "ENOENT") reject(new Error("not found"));
      else reject(new Error(lastLines(err) || lastLines(out) || error.message));
    });
    child.stdin?.end();
  });
}

export function expandHome(path: string): string {
  return path.startsWith("~/") ? homedir() + path.slice(1) : path;
}
