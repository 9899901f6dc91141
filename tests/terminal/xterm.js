// Reads one job a line, plays it in @xterm/headless, and prints a picture after each step.
// A step is output, or [cols, rows] to resize.
const readline = require("node:readline");
const { Terminal } = require("@xterm/headless");
const { Unicode11Addon } = require("@xterm/addon-unicode11");

const FLAGS = ["Bold", "Dim", "Inverse", "Italic", "Underline", "Blink", "Invisible", "Strikethrough", "Overline"];

function colour(isDefault, isRgb, value) {
  if (isDefault) return "default";
  return isRgb ? "#" + value.toString(16).padStart(6, "0") : String(value);
}

// Runs of [text, foreground, background, flags].
function runs(line, cols, cell) {
  const found = [];
  let last = "";
  for (let x = 0; x < cols; x++) {
    line.getCell(x, cell);
    if (cell.getWidth() === 0 && cell.getChars() === "") continue;
    // Only the background of a cell that was never written counts.
    const written = cell.getChars() !== "";
    const style = [
      colour(!written || cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
      colour(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor()),
      FLAGS.filter((flag) => written && cell["is" + flag]()).join(" "),
    ];
    if (style.join() !== last) found.push(["", ...style]);
    found.at(-1)[0] += cell.getChars() || " ";
    last = style.join();
  }
  return found;
}

function picture(terminal, title) {
  const buffer = terminal.buffer.active;
  const cell = buffer.getNullCell();
  const lines = Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y));
  const visible = lines.slice(buffer.baseY, buffer.baseY + terminal.rows);
  return {
    rows: visible.map((line) => runs(line, terminal.cols, cell)),
    history: lines.slice(0, buffer.baseY).map((line) => line.translateToString(true).replace(/ +$/, "")),
    wrapped: visible.flatMap((line, y) => (y > 0 && line.isWrapped ? [y - 1] : [])),
    cursor: [buffer.cursorY, buffer.cursorX],
    beforeCursor: visible[buffer.cursorY].translateToString(false, 0, buffer.cursorX),
    cursorVisible: !terminal._core.coreService.isCursorHidden,
    alternate: buffer.type === "alternate",
    modes: terminal.modes,
    title,
  };
}

async function play({ cols, rows, scrollback, steps }) {
  const terminal = new Terminal({ cols, rows, scrollback, allowProposedApi: true, logLevel: "off" });
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  // Unstuck does not keep hyperlinks, which xterm would show as underlined.
  terminal.parser.registerOscHandler(8, () => true);
  let title = "";
  let replies = "";
  terminal.onTitleChange((text) => (title = text));
  terminal.onData((text) => (replies += text));
  const pictures = [];
  for (const step of steps) {
    if (typeof step === "string") await new Promise((done) => terminal.write(step, done));
    else terminal.resize(...step);
    pictures.push({ ...picture(terminal, title), replies });
  }
  terminal.dispose();
  return pictures;
}

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await play(JSON.parse(line))));
  }
})();
