/** Turns a link's secret into this browser's token. */

import { type Child, h } from "../page/dom";
import { pair } from "./api";
import { control, part } from "./controls";

const SYSTEMS = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"];
/** Each browser also claims to be those after it. */
const BROWSERS = {
  Edge: /Edg/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};

export function pairThisDevice(secret: string): Promise<void> {
  const { userAgent } = navigator;
  const system = SYSTEMS.find((each) => userAgent.includes(each)) ?? "a device";
  const browser = Object.entries(BROWSERS).find(([, sign]) => sign.test(userAgent))?.[0];
  const isApp = matchMedia("(display-mode: standalone)").matches;
  return pair(secret, `${isApp ? "App" : (browser ?? "A browser")} on ${system}`);
}

/** On iOS an app on the home screen has storage of its own and opens no links, so one is pasted. */
export function pairingForm(usePasted: (secret: string) => Promise<void>): Child {
  const submit = () => {
    const field = part("#link") as HTMLInputElement;
    const secret = /#pair=([\w-]+)/.exec(field.value)?.[1];
    field.value = "";
    if (!secret) throw new Error("That is not a link from `unstuck web`");
    return usePasted(secret);
  };
  const field = { id: "link", type: "url", autocomplete: "off", placeholder: "Paste the link" };
  const button = control("primary.submit", "Pair", submit);
  const input = h("input.field", { ...field, "aria-label": "The pairing link" });
  input.addEventListener("keydown", ({ key }) => key === "Enter" && button.click());
  return h(
    "section.welcome",
    {},
    h("span.logo", {}),
    h("h2", {}, "This browser is not paired"),
    h(
      "p",
      {},
      "Run ",
      h("code", {}, "unstuck web"),
      " where your agents are, then scan its code or open its link.",
    ),
    h("div.entry", {}, input, button),
  );
}
