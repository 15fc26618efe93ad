// The charts on screen as one SVG that stands alone, with their titles and legends.
// Text only ever enters it as a text node, which the serializer escapes.

const CARD = '[class*="st-key-chart-"]';
const MARGIN = 16;
const FONT = '"Source Sans", "Source Sans 3", Calibri, Arial, sans-serif';

const titleOf = (card) => card.querySelector(".chart-head b").textContent;
const questionOnScreen = () => document.querySelector("h1").textContent;

function drawn(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function* textNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) yield walker.currentNode;
}

// The page's own font, from the browser's cache. A picture may load nothing from outside itself.
async function fontStyle() {
  const isOurs = ({ name }) => /SourceSans.*Upright.*\.woff2$/.test(name);
  const file = performance.getEntriesByType("resource").find(isOurs);
  if (!file) return "";
  const bytes = await (await fetch(file.name)).blob();
  return `@font-face { font-family: "Source Sans"; font-weight: 100 900;
    src: url(data:font/woff2;base64,${await base64(bytes)}); }`;
}

function base64(blob) {
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done(reader.result.split(",").at(-1));
    reader.readAsDataURL(blob);
  });
}

// The words of a chart's title and legend, each line where the browser put it.
function* headWords(head) {
  for (const node of textNodes(head)) {
    const { fontSize, fontWeight } = getComputedStyle(node.parentElement);
    const lines = Map.groupBy(node.data.matchAll(/\S+/g), (word) => boxOf(node, word, word).y);
    for (const words of lines.values()) {
      const { x, y, width, height } = boxOf(node, words[0], words.at(-1));
      // The length keeps the legend in order where a slide program picks another font.
      yield drawn("text", { x, y: y + height / 2 + 0.3 * parseFloat(fontSize), "font-size": fontSize,
        "font-weight": fontWeight, textLength: width, lengthAdjust: "spacingAndGlyphs" }, words.join(" "));
    }
  }
}

function boxOf(node, first, last) {
  const range = new Range();
  range.setStart(node, first.index);
  range.setEnd(node, last.index + last[0].length);
  return range.getBoundingClientRect();
}

function swatch(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const { color, backgroundImage, borderTopWidth } = getComputedStyle(element);
  const [kind, thick] = [element.className, parseFloat(borderTopWidth)];
  if (kind === "line" || kind === "dashed") {
    return drawn("path", { d: `M${x} ${y + height / 2}h${width}`, stroke: color, "stroke-width": thick,
      "stroke-dasharray": kind === "dashed" ? thick : "none" });
  }
  if (kind === "dot" || kind === "ring") {
    return drawn("circle", { cx: x + width / 2, cy: y + height / 2, r: (width - thick) / 2, stroke: color,
      "stroke-width": thick, fill: kind === "dot" ? color : "none" });
  }
  const colours = backgroundImage.match(/rgb\(.*?\)/g) ?? [color];
  const id = `ramp-${Math.round(x)}-${Math.round(y)}`;
  const stops = colours.map((colour, i) => drawn("stop", { offset: i / (colours.length - 1), "stop-color": colour }));
  const block = drawn("rect", { x, y, width, height, rx: 2, fill: kind === "ramp" ? `url(#${id})` : color });
  return kind === "ramp" ? drawn("g", {}, drawn("linearGradient", { id }, ...stops), block) : block;
}

function marks(card) {
  const live = card.querySelector("svg.marks");
  const { a, d, e, f } = live.getScreenCTM();
  const copy = drawn("g", { transform: `matrix(${a} 0 0 ${d} ${e} ${f})` }, ...live.cloneNode(true).children);
  // Its background would cover a landscape's key, and nothing in a file can be dragged.
  for (const part of copy.querySelectorAll(":scope > rect, .hint_marks")) part.remove();
  for (const text of copy.querySelectorAll("text")) {
    text.removeAttribute("font-family");
    if (!text.hasAttribute("stroke")) continue;
    // Slide programs ignore `paint-order`, so the letters are drawn again over their edge.
    const letters = text.cloneNode(true);
    letters.removeAttribute("stroke");
    text.after(letters);
  }
  return copy;
}

// A sentence's words, in lines of at most `width`. A line is a list of runs, each bold or not.
function wrapped(paragraph, width, size) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const lines = [[]];
  let x = 0;
  for (const node of textNodes(paragraph)) {
    if (node.parentElement.closest(".katex-mathml")) continue;
    const weight = node.parentElement.closest("strong") ? 600 : 400;
    pen.font = `${weight} ${size}px ${FONT}`;
    for (const word of node.data.replaceAll("\u2060", "").split(/(?<=[ \n])/)) {
      const length = pen.measureText(word).width;
      if (x && x + length > width && !/^[.,:;]/.test(word)) (lines.push([]), (x = 0));
      const last = lines.at(-1).at(-1);
      if (last?.weight === weight) last.text += word;
      else lines.at(-1).push({ weight, text: word });
      x += length;
    }
  }
  return lines;
}

class Snapshot {
  // A run has its sentence above the charts, and may have `labels`, one for each frame, below.
  constructor(cards, { isRun = false, labels = null } = {}) {
    const boxes = cards.flatMap((card) => [...card.querySelectorAll(".chart-head, svg.marks")])
      .map((part) => part.getBoundingClientRect());
    const edge = (pick, side) => pick(...boxes.map((box) => box[side]));
    const [left, top] = [edge(Math.min, "left"), edge(Math.min, "top")];
    const [width, height] = [edge(Math.max, "right") - left, edge(Math.max, "bottom") - top];
    this.size = 1.05 * parseFloat(getComputedStyle(document.documentElement).fontSize);
    const paragraphs = isRun ? [...document.querySelectorAll(".st-key-verdict .stMarkdown p")] : [];
    this.sentences = paragraphs.map((paragraph) => wrapped(paragraph, width, this.size));
    const lines = Math.max(0, ...this.sentences.map((sentence) => sentence.length));
    const above = lines && (1.35 * lines + 0.7) * this.size;
    this.width = Math.ceil(width + 2 * MARGIN);
    this.height = Math.ceil(height + above + (labels ? 1.5 * this.size : 0) + 2 * MARGIN);
    this.labels = labels;
    this.colour = getComputedStyle(cards[0]).color;
    this.background = getComputedStyle(document.querySelector(".stApp")).backgroundColor;
    // A longer sentence or a scroll moves the cards, so each is measured from where it then is.
    this.cards = cards.map((card) => {
      const { x, y } = card.getBoundingClientRect();
      return { card, x: x - left + MARGIN, y: y - top + MARGIN + above };
    });
  }

  // The picture as it is now. `frame` picks the sentence and the label.
  markup({ frame = 0, style = "", scale = 1 } = {}) {
    const { width, height, size, colour } = this;
    const charts = this.cards.map(({ card, x, y }) => {
      if (!card.isConnected) throw new Error("The view changed while it was being saved.");
      const [now, head] = [card.getBoundingClientRect(), card.querySelector(".chart-head")];
      return drawn("g", { transform: `translate(${x - now.x} ${y - now.y})` },
        drawn("desc", {}, card.querySelector(".stVegaLiteChart").ariaLabel ?? titleOf(card)),
        marks(card), ...headWords(head), ...[...head.querySelectorAll("i")].map(swatch));
    });
    const sentence = (this.sentences[frame] ?? this.sentences[0] ?? []).map((runs, line) =>
      drawn("text", { x: MARGIN, y: MARGIN + size * (1 + 1.35 * line), "font-size": size, "xml:space": "preserve" },
        ...runs.map(({ weight, text }) => drawn("tspan", { "font-weight": weight }, text))));
    const clock = this.labels ? [drawn("text",
      { x: MARGIN, y: height - MARGIN, "font-size": size, "font-weight": 600 }, this.labels[frame])] : [];
    const svg = drawn("svg",
      { width: Math.round(width * scale), height: Math.round(height * scale), viewBox: `0 0 ${width} ${height}`,
        "font-family": FONT, color: colour, fill: colour },
      drawn("style", {}, style), drawn("rect", { x: -1, y: -1, width: width + 2, height: height + 2, fill: this.background }),
      ...sentence, ...charts, ...clock);
    // XML has no way to write a control character, which a table's cell may hold.
    return new XMLSerializer().serializeToString(svg).replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  }

  async canvas(options) {
    const image = new Image();
    image.src = URL.createObjectURL(new Blob([this.markup(options)], { type: "image/svg+xml" }));
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    const canvas = new OffscreenCanvas(image.width, image.height);
    canvas.getContext("2d", { willReadFrequently: true }).drawImage(image, 0, 0);
    return canvas;
  }
}
