import { messageOf } from "../text";
import { expandHome, run } from "./processes";

const OLDEST_MINOR = 11;
const USUAL_NAMES = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python"];

/** The configured Python, or else the first on PATH that is new enough. */
export async function findPython(configured: string, log: (line: string) => void): Promise<string> {
  let tooOld: string | undefined;
  for (const python of configured ? [expandHome(configured)] : USUAL_NAMES) {
    const answer = await run(python, ["--version"]).catch(messageOf);
    log(`${python}: ${answer}`);
    const minor = /^Python 3\.(\d+)/.exec(answer)?.[1];
    if (Number(minor) >= OLDEST_MINOR) return python;
    if (minor) tooOld ??= `${python} is ${answer}`;
  }
  const finding = tooOld ?? (configured ? `${configured} is not one` : "there is none on PATH");
  throw new Error(
    `Unstuck needs Python 3.${OLDEST_MINOR} or newer, and ${finding}. ` +
      "Install one, or name it in the setting unstuck.python, and try again.",
  );
}
