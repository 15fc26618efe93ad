// Grips that lie over a chart. A grip follows the hand at once, and the server is told of its place
// as often as it can answer. Only the last report of a gesture is `released`, and enters the link.

const KEY_PIXELS = 4;
const KEY_PAUSE_MS = 500;  // Presses that come closer together are one gesture.
const SLIP_PIXELS = 3;  // A press that moves less only chooses the point.
const LOST_MS = 3000;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, ends) => Math.max(Math.min(...ends), Math.min(value, Math.max(...ends)));

const frameIn = (card) => card.querySelector(".stVegaLiteChart .role-frame > g");

// The chart's own scales, between the data and pixels from the corner of `root`.
function scalesOf(frame, root) {
  const own = frame?.__data__?.context?.scales;
  if (!own) return null;
  const { a, e, f } = frame.getScreenCTM();
  const { x, y } = root.getBoundingClientRect();
  const shifted = (scale, by) => scale.copy().range(scale.range().map((pixel) => a * pixel + by));
  return [shifted(own.x.value, e - x), shifted(own.y.value, f - y)];
}

// The value at a pixel, with no more digits than a pixel can tell apart.
function valueAt(scale, pixel) {
  const inside = clamp(pixel, scale.range());
  const value = scale.invert(inside);
  const digits = Math.ceil(-Math.log10(Math.abs(scale.invert(inside + 1) - value)));
  return Number(value.toFixed(clamp(digits, [0, 12])));
}

class Grips {
  chosen = null;  // The number of the chosen point.
  nextClass = 0;

  constructor(root, card) {
    Object.assign(this, { root, card, box: root.querySelector(".grips") });
    const part = (name) => root.querySelector(name);
    part(".remove").onclick = () => this.remove();
    part(".reset").onclick = () => ((this.chosen = null), this.report({ rows: null }, true));
    card.addEventListener("click", (event) => root.isConnected && this.clicked(event));
    new ResizeObserver(() => this.place()).observe(card);
    // Playback changes the chart in every frame, but not its scales.
    new MutationObserver(() => {
      const frame = frameIn(card);
      const { x, y } = frame?.__data__?.context?.scales ?? {};
      const origin = frame?.ownerSVGElement.querySelector(":scope > g").getAttribute("transform");
      const size = frame?.ownerSVGElement.getAttribute("viewBox");
      const layout = `${size} ${origin} ${[x, y].map((scale) => [scale?.value.domain(), scale?.value.range()])}`;
      if (layout !== this.layout) this.place();
      this.layout = layout;
    }).observe(card, { subtree: true, childList: true, attributes: true });
  }

  // The server's word counts, except while the hand is ahead of it.
  receive(data, send) {
    Object.assign(this, { data, send });
    if (this.gesture || this.waiting || (this.sent && this.sent.id !== data.answered)) return;
    const { handles, points } = structuredClone(data);
    this.handles = handles;
    this.rows = points?.rows ?? [];
    if (this.chosen >= this.rows.length) this.chosen = null;
    this.draw();
  }

  get items() {
    const points = this.rows.map((at, point) => ({ name: `Point ${point + 1}`, at, point, along: "xy" }));
    return [...this.handles.map((item, handle) => ({ ...item, handle })), ...points];
  }

  draw() {
    const { box, items, data: { points } } = this;
    while (box.children.length > items.length) box.lastChild.remove();
    while (box.children.length < items.length) box.append(this.newGrip(box.children.length));
    items.forEach(({ name, at, along, point }, i) => {
      const grip = box.children[i];
      const isPoint = point !== undefined;
      const kind = isPoint && points.classes.length ? `, class ${points.classes[at[2]]}` : "";
      grip.className = isPoint ? "grip point" : "grip handle";
      grip.classList.toggle("chosen", point === this.chosen);
      grip.classList.toggle("held", i === this.gesture?.index);
      grip.dataset.along = along;
      grip.tabIndex = !isPoint || point === (this.chosen ?? 0) ? 0 : -1;
      grip.style.color = isPoint ? points.colours[at[2] ?? 0] : "";
      const [x, y] = at.map((value) => Number(value.toPrecision(3)));
      grip.setAttribute("aria-label", (grip.title = `${name}${kind} at (${x}, ${y})`));
    });
    this.root.querySelector(".tools").hidden = !points;
    if (points) this.drawTools(points);
    this.place();
  }

  drawTools({ classes, colours, most, edited }) {
    const part = (name) => this.root.querySelector(name);
    const adders = part(".adders");
    const full = this.rows.length >= most;
    if (adders.children.length !== colours.length) {
      adders.replaceChildren(...colours.map(() => document.createElement("button")));
    }
    this.nextClass = this.rows[this.chosen]?.[2] ?? this.nextClass % colours.length;
    [...adders.children].forEach((button, k) => {
      button.textContent = `Add ${classes[k] ?? ""}`.trim();
      button.disabled = full;
      button.style.setProperty("--colour", colours[k]);
      button.classList.toggle("next", classes.length > 0 && k === this.nextClass);
      button.onclick = () => this.add(this.scales.map((s) => (s.range()[0] + s.range()[1]) / 2), k);
    });
    part(".remove").disabled = !this.removable;
    part(".reset").disabled = !edited;
    const hint = full ? `A link holds at most ${most} points.` : "Drag a point, or click to add one.";
    if (part(".hint").textContent !== hint) part(".hint").textContent = hint;
  }

  // A gesture keeps the scales that it began with, so the chart cannot slide under the hand.
  place() {
    if (!this.gesture) this.scales = scalesOf(frameIn(this.card), this.root) ?? this.scales;
    this.box.hidden = !this.scales;
    if (!this.scales) return;
    this.items.forEach(({ at }, i) => {
      const [x, y] = this.pixelsAt(at);
      Object.assign(this.box.children[i].style, { left: `${x}px`, top: `${y}px` });
    });
  }

  pixelsOf(event) {
    const { x, y } = this.root.getBoundingClientRect();
    return [event.clientX - x, event.clientY - y];
  }

  // What lies beyond the plot is held at its edge, from where it can be brought back.
  pixelsAt(at) {
    return this.scales.map((scale, axis) => clamp(scale(at[axis]), scale.range()));
  }

  newGrip(index) {
    const grip = document.createElement("button");
    grip.setAttribute("aria-describedby", "keys");
    grip.onfocus = () => this.choose(this.items[index].point ?? null);
    grip.onblur = () => this.gesture?.pause && this.release();
    grip.onpointerdown = (event) => event.button || this.press(event);
    grip.onpointermove = (event) => this.drag(event);
    grip.onlostpointercapture = () => this.release();
    grip.ondblclick = () => this.remove();
    grip.onkeydown = (event) => this.key(event, index);
    grip.onmousedown = (event) => event.preventDefault();  // `press` gives the focus.
    return grip;
  }

  choose(point) {
    this.chosen = point;
    this.draw();
  }

  focus(point) {
    this.choose(point);
    this.box.children[this.handles.length + point].focus({ preventScroll: true });
  }

  // Until it ends, a sentence or a legend that grows must not push the chart down.
  begin(index) {
    this.place();
    const above = [document.querySelector(".st-key-verdict"), this.card.querySelector(".stHtml")];
    const holds = above.filter(Boolean).map((part) => {
      const height = `${part.getBoundingClientRect().height}px`;
      const still = { minHeight: height, maxHeight: height, overflow: "clip" };
      return part.animate([still, still], { fill: "forwards" });
    });
    return (this.gesture = { index, holds, from: this.pixelsAt(this.items[index].at) });
  }

  // Grips overlap in a crowd, so the press goes to the nearest.
  press(event) {
    this.release();
    const distances = [...this.box.children].map((grip) => {
      const { x, y, width } = grip.getBoundingClientRect();
      return Math.hypot(x + width / 2 - event.clientX, y + width / 2 - event.clientY);
    });
    const gesture = this.begin(distances.indexOf(Math.min(...distances)));
    gesture.pressed = this.pixelsOf(event);
    const grip = this.box.children[gesture.index];
    grip.setPointerCapture(event.pointerId);
    grip.focus({ preventScroll: true, focusVisible: false });
  }

  drag(event) {
    const { pressed, from, moved } = this.gesture ?? {};
    if (!pressed) return;
    const shift = this.pixelsOf(event).map((pixel, axis) => pixel - pressed[axis]);
    if (moved || Math.hypot(...shift) >= SLIP_PIXELS) this.move(from.map((pixel, axis) => pixel + shift[axis]));
  }

  key(event, index) {
    const turn = { PageUp: -1, PageDown: 1 }[event.key];
    if (event.key in ARROWS && !event.altKey && !event.metaKey) {
      const gesture = this.gesture ?? this.begin(index);
      const pixels = KEY_PIXELS * (event.shiftKey ? 5 : 1);
      gesture.from = this.scales.map((scale, axis) =>
        clamp(gesture.from[axis] + pixels * ARROWS[event.key][axis], scale.range()));
      this.move(gesture.from);
      clearTimeout(gesture.pause);
      gesture.pause = setTimeout(() => this.release(), KEY_PAUSE_MS);
    } else if (turn && this.chosen !== null) {
      this.focus((this.chosen + turn + this.rows.length) % this.rows.length);
    } else if (["Delete", "Backspace"].includes(event.key) && this.removable) {
      const point = this.chosen;
      this.remove();
      this.focus(Math.min(point, this.rows.length - 1));
    } else return;
    event.preventDefault();
  }

  move(pixels) {
    const { at, along, handle } = this.items[this.gesture.index];
    this.scales.forEach((scale, axis) => {
      if (!along.includes("xy"[axis])) return;
      const value = valueAt(scale, pixels[axis]);
      at[axis] = handle === undefined ? clamp(value, this.data.points.bounds[axis]) : value;
    });
    this.gesture.moved = handle === undefined ? { rows: this.rows } : { handle, at };
    this.report(this.gesture.moved, false);
    this.draw();
  }

  release() {
    if (!this.gesture) return;
    const { moved, pause, holds } = this.gesture;
    holds.forEach((hold) => hold.cancel());
    clearTimeout(pause);
    this.gesture = null;
    if (moved) this.report(moved, true);
    this.draw();
  }

  clicked(event) {
    if (!this.scales || !event.target.closest(".stVegaLiteChart")) return;
    this.release();
    const pixels = this.pixelsOf(event);
    if (this.scales.some((scale, axis) => clamp(pixels[axis], scale.range()) !== pixels[axis])) return;
    if (this.data.points) return this.add(pixels, this.nextClass);
    if (this.handles.length > 1) return;
    this.begin(0);
    this.move(pixels);
    this.release();
  }

  add(pixels, kind) {
    const { classes, bounds, most } = this.data.points;
    if (this.rows.length >= most) return;
    const at = this.scales.map((scale, axis) => clamp(valueAt(scale, pixels[axis]), bounds[axis]));
    this.rows.push(classes.length ? [...at, kind] : at);
    this.report({ rows: this.rows }, true);
    this.focus(this.rows.length - 1);
  }

  // Each class keeps one point.
  get removable() {
    const own = this.rows[this.chosen];
    const alike = this.rows.filter((row) => row[2] === own?.[2]);
    return own && this.rows.length > this.data.points.fewest && alike.length > 1;
  }

  remove() {
    if (!this.removable) return;
    this.release();
    this.rows.splice(this.chosen, 1);
    this.report({ rows: this.rows }, true);
    this.choose(null);
  }

  // One report is under way at a time, and a newer one replaces any that still waits.
  report(move, released) {
    if (!this.waiting && !this.sent) requestAnimationFrame(() => this.pump());
    if (this.waiting?.released && this.waiting.handle !== move.handle) this.dispatch();
    this.waiting = { ...move, released };
  }

  dispatch() {
    this.sent = { id: Math.random().toString(36), time: performance.now() };
    this.send("move", { ...this.waiting, id: this.sent.id });
    this.waiting = null;
  }

  pump() {
    if (!this.root.isConnected) return;
    // A report that came before the run's end would cut it short, and leave the later charts behind.
    const idle = document.querySelector('[data-test-script-state="notRunning"]');
    const answered = !this.sent || this.sent.id === this.data.answered;
    if (idle && (answered || performance.now() - this.sent.time > LOST_MS)) this.sent = null;
    if (!this.sent && this.waiting) this.dispatch();
    if (this.sent) requestAnimationFrame(() => this.pump());
    else this.receive(this.data, this.send);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".handles");
  root.grips ??= new Grips(root, parentElement.host.closest('[class*="st-key-chart-"]'));
  root.grips.receive(data, setTriggerValue);
}
