/** Tells a person before queued tasks are lost. */

import { hasCode } from "../failures";
import { errorCodes, type Snapshot } from "../protocol";
import { inline, messageOf } from "../text";
import { toast } from "../toasts";
import { confirm } from "./checks";

/** If the server refuses to drop tasks, shows their text and asks, then sends the request again. */
export async function mindingTasks(request: (more: { discardTasks?: true }) => Promise<unknown>) {
  try {
    await request({});
  } catch (error) {
    if (!hasCode(error, errorCodes.tasksQueued)) throw error;
    if (await confirm("Drop the queued tasks?", inline(messageOf(error), 2000), "Drop Tasks")) {
      await request({ discardTasks: true });
    }
  }
}

/** For the reply to a request that queued a task. */
export function warnIfUnstored({ queue }: Snapshot): void {
  if (queue?.unstored.includes(queue.lastId)) {
    const cause = "it seems to hold a secret, or storeMessages is off";
    toast("warning", `The task is queued but not stored, so it ends with the server: ${cause}.`);
  }
}
