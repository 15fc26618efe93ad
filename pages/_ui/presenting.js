// What a presentation needs beyond its style sheet: its scale, the full screen, and the keys.

const SLIDE = [960, 450];  // A screen of this size shows a chart at its usual scale.
const presentation = { alone: false, zoom: 1, tabbed: false };

function present(mode, exit) {
  const presented = mode === "presented";
  if (presentation.exit && !presented && document.fullscreenElement) document.exitFullscreen();
  Object.assign(presentation, { alone: presented || mode === "embedded", exit: presented && exit });
  rescale();
}

function rescale() {
  const fit = Math.max(1, Math.min(innerWidth / SLIDE[0], innerHeight / SLIDE[1]));
  const zoom = presentation.alone ? fit : 1;
  if (zoom !== presentation.zoom) document.documentElement.style.setProperty("--zoom", zoom);
  presentation.zoom = zoom;
}

function fillScreen() {
  document.documentElement.requestFullscreen?.().catch(() => {});  // A window will do as well.
}

const dialogIsOpen = () => document.querySelector('[role="dialog"], [role="listbox"]')
  || toolbar.part(":popover-open, dialog[open]");

// A clicker's keys step the run wherever the last click left the focus. A control keeps the other
// keys if it is for typing, or if it was reached with Tab.
function onKey(event) {
  if (event.key === "Tab") presentation.tabbed = true;
  if (!presentation.alone || event.altKey || event.ctrlKey || event.metaKey || dialogIsOpen()) return;
  if (event.key === "Escape" && presentation.exit) return presentation.exit();
  const target = event.composedPath()[0];
  const typing = target.matches("input:is([type=text], [type=number]):not([role=combobox])");
  const usesArrows = target.matches("input, select, .grip, [role=radio]");
  const isOwn = typing || (presentation.tabbed && (usesArrows || event.key === " "));
  const player = document.querySelector(".st-key-player") && document.documentElement.player;
  if (!player?.keys[event.key] || (isOwn && !event.key.startsWith("Page"))) return;
  event.preventDefault();
  event.stopPropagation();
  player.actions[player.keys[event.key]]();
}

// Vega takes a chart's pixels for the screen's, and reads a touch in preference to the pointer.
function unzoomPointer(event) {
  const chart = presentation.zoom !== 1 && event.target.closest?.("svg.marks");
  if (!chart) return;
  const { x, y } = chart.getBoundingClientRect();
  const within = (at, corner) => corner + (at - corner) / presentation.zoom;
  event.changedTouches = [{ clientX: within(event.clientX, x), clientY: within(event.clientY, y) }];
}

addEventListener("resize", rescale);
addEventListener("keydown", onKey, true);
addEventListener("pointerdown", () => (presentation.tabbed = false), true);
for (const type of ["pointerdown", "pointermove"]) addEventListener(type, unzoomPointer, true);
// In the full screen the browser keeps Esc to itself.
document.addEventListener("fullscreenchange", () => {
  if (!document.fullscreenElement && presentation.exit && !dialogIsOpen()) presentation.exit();
});
