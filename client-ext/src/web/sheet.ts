/** The dialog that opens over the cards. */

import { armSettledButtons } from "../page/buttons";
import { type Child, h } from "../page/dom";
import { redraw } from "../page/surface";
import { control, part } from "./controls";

interface Content {
  title: string;
  body: Child[];
  /** It closes once this is false. */
  isCurrent: () => boolean;
  /** A button that does what the sheet asks about. */
  agree?: HTMLElement;
}

export class Sheet {
  private readonly dialog = part("dialog") as HTMLDialogElement;
  private content: Content | undefined;

  constructor() {
    this.dialog.addEventListener("click", ({ target }) => {
      if (target === this.dialog) this.close();
    });
  }

  /** @returns A function that gives it a new body, and says whether it is still open. */
  open(content: Content): (body: Child[]) => boolean {
    this.content = content;
    this.dialog.className = `pinned ${content.agree ? "asking" : "reading"}`;
    this.dialog.replaceChildren();
    this.draw(content, content.body);
    this.dialog.showModal();
    armSettledButtons(this.dialog);
    return (body) => {
      const isOpen = this.dialog.open && this.content === content;
      if (isOpen) this.draw(content, body);
      return isOpen;
    };
  }

  close(): void {
    this.content = undefined;
    this.dialog.close();
    this.dialog.replaceChildren();
  }

  review(isOutdated: boolean): void {
    if (!this.content) return;
    if (!this.dialog.open || !this.content.isCurrent()) {
      this.close();
      return;
    }
    this.dialog.dataset.outdated = String(isOutdated);
    this.content.agree?.setAttribute("aria-busy", String(isOutdated));
    armSettledButtons(this.dialog);
  }

  private draw({ title, agree }: Content, body: Child[]): void {
    const leave = control("secondary", agree ? "Cancel" : "Close", () => this.close());
    // A key that is held down must not agree.
    leave.autofocus = true;
    redraw(this.dialog, [
      h("h2", { id: "sheet-title" }, title),
      h("p.banner", {}, "Out of date"),
      h("div.body", { tabindex: "0" }, ...body),
      h("div.answers", {}, leave, agree),
    ]);
  }
}
