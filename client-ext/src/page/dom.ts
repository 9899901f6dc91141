import { visible } from "../text";

export type Child = Node | string | null | false | undefined;

const standIns = new WeakSet<Node>();

/** The only way that text enters the page, and it enters as text. */
export function h(
  selector: string,
  attributes: Record<string, string>,
  ...children: Child[]
): HTMLElement {
  const [tag = "div", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, name === "title" ? visible(value) : value);
  }
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

/** Stands for an element of the last redraw, which the next one then leaves as it is. */
export function unchanged(drawn: Element): Node {
  const standIn = drawn.cloneNode();
  standIns.add(standIn);
  return standIn;
}

/**
 * Makes `shown` look like `wanted`, keeping the nodes that stay. So focus, a selection, a pulse and
 * a click that is half done all survive a redraw, but never pass to a node with another key.
 */
export function patchChildren(shown: Element, wanted: Element): void {
  const unused = Array.from<Node>(shown.childNodes);
  const children = Array.from<Node>(wanted.childNodes).map((child) => {
    const index = unused.findIndex((old) => identity(old) === identity(child));
    const [old] = index < 0 ? [] : unused.splice(index, 1);
    if (old && !standIns.has(child)) patch(old, child);
    return old ?? child;
  });
  for (const old of unused) shown.removeChild(old);
  children.forEach((child, index) => {
    const occupant = shown.childNodes[index] ?? null;
    if (occupant !== child) shown.insertBefore(child, occupant);
  });
}

function patch(shown: Node, wanted: Node): void {
  if (shown instanceof Element && wanted instanceof Element) {
    for (const { name, value } of Array.from(wanted.attributes)) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
    patchChildren(shown, wanted);
  } else if (shown.nodeValue !== wanted.nodeValue) {
    shown.nodeValue = wanted.nodeValue;
  }
}

function identity(node: Node): string {
  if (!(node instanceof HTMLElement)) return node.nodeName;
  return `${node.nodeName} ${node.className} ${node.dataset.key ?? ""}`;
}
