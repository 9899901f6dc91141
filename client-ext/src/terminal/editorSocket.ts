import { randomUUID } from "node:crypto";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type * as vscode from "vscode";
import { messageOf } from "../text";

const STORED_ID = "editorSocketId.v1";

/**
 * The socket by which `$BROWSER` and `code` reach a remote window. A local window has none.
 *
 * A reload replaces the socket and agents outlive it, so they get a link that is renewed here.
 */
export function linkEditorSocket(state: vscode.Memento, log: vscode.LogOutputChannel) {
  const socket = process.env.VSCODE_IPC_HOOK_CLI;
  if (!socket) return undefined;
  const id = state.get<string>(STORED_ID) ?? randomUUID();
  void state.update(STORED_ID, id);
  const link = join(dirname(socket), `unstuck-${id}.sock`);
  const fresh = `${link}.${process.pid}`;
  try {
    rmSync(fresh, { force: true });
    symlinkSync(socket, fresh);
    renameSync(fresh, link);
    return link;
  } catch (error) {
    log.warn(`$BROWSER will work only until the next reload: ${messageOf(error)}`);
    return socket;
  }
}
