// The files that the browser makes: a chart as SVG or PNG, and a run as a GIF or as a page.

const PNG_WIDTH = 1920, GIF_WIDTH = 1280;  // In pixels. A tall picture is as high instead.
const MOST_GIF_FRAMES = 80;
const LAST_FRAME_SECONDS = 2;

const scaleTo = (pixels, { width, height }) => pixels / Math.max(width, height);

async function svgFile({ card }) {
  return new Blob([new Snapshot([card]).markup({ style: await fontStyle() })], { type: "image/svg+xml" });
}

async function pngFile({ card }) {
  const picture = new Snapshot([card]);
  return (await picture.canvas({ style: await fontStyle(), scale: scaleTo(PNG_WIDTH, picture) })).convertToBlob();
}

function runOnScreen({ labelled }) {
  const { player } = document.documentElement;
  const labels = labelled ? player.data.labels : null;
  return { player, picture: new Snapshot([...document.querySelectorAll(CARD)], { isRun: true, labels }) };
}

// Shows each of `frames` in turn, and then puts the player back where it was.
async function* recording({ player, picture }, frames, progress) {
  const { run, position, untouched } = player;
  const views = picture.cards.map(({ card }) => card.querySelector(".role-frame > g").__data__.context.dataflow);
  try {
    for (const [done, frame] of frames.entries()) {
      progress(done / frames.length);
      player.actions.stopAt(frame);
      await new Promise((painted) => setTimeout(painted));
      await Promise.all(views.map((view) => view.runAsync()));
      if (player.run !== run) throw new Error("The view changed while it was being saved.");
      yield frame;
    }
  } finally {
    if (player.run === run) (player.actions.stopAt(position), (player.untouched = untouched));
  }
}

async function gifFile({ progress }) {
  const style = await fontStyle();
  const run = runOnScreen({ labelled: true });
  const last = run.player.data.labels.length - 1;
  const steps = Math.min(last, MOST_GIF_FRAMES - 1);
  const frames = Array.from({ length: steps + 1 }, (_, i) => Math.round((i * last) / (steps || 1)));
  const seconds = Math.max(0.02, last / run.player.pace / run.player.speed / steps);
  const gif = new Gif();
  for await (const frame of recording(run, frames, progress)) {
    const canvas = await run.picture.canvas({ frame, style, scale: scaleTo(GIF_WIDTH, run.picture) });
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    gif.add(pixels, frame === last ? LAST_FRAME_SECONDS : seconds);
  }
  return gif.file();
}

// Every frame's SVG, cut into tags and images of which each is kept once. Sorted, a curve lies
// beside itself one step longer, which gzip then stores in a few bytes.
async function htmlFile({ progress, template }) {
  const style = await fontStyle();
  const run = runOnScreen({ labelled: false });  // The page has a player.
  const { name, labels, rest } = run.player.data;
  const seen = new Map();
  // A copy, because a slice of a string keeps the whole frame in memory.
  const numbered = (tag) => seen.get(tag) ?? seen.set(structuredClone(tag), seen.size).size - 1;
  const frames = [];
  for await (const frame of recording(run, [...labels.keys()], progress)) {
    frames.push(run.picture.markup({ frame }).split(/(?=<)|("data:[^"]*")/).filter(Boolean).map(numbered));
  }
  const tags = [...seen].sort(([a], [b]) => (a < b ? -1 : 1));
  const json = new Blob([JSON.stringify({ clock: { name, labels, rest }, tags, frames })]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).blob();

  const page = new DOMParser().parseFromString(template, "text/html");
  page.title = page.querySelector("h1").textContent = questionOnScreen();
  page.querySelector("#font").textContent = style;
  page.querySelector("#run").textContent = await base64(packed);
  const theme = getComputedStyle(toolbar.part(".toolbar"));
  for (const part of ["font", "text-color", "background-color", "secondary-background-color", "primary-color"]) {
    page.documentElement.style.setProperty(`--st-${part}`, theme.getPropertyValue(`--st-${part}`));
  }
  return new Blob([`<!doctype html>\n${page.documentElement.outerHTML}`], { type: "text/html" });
}
