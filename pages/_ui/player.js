// Plays a run that the charts already hold. They read the frame from the root element's `value`
// whenever it fires a "tick" event, so playing asks nothing of the server.

const root = document.documentElement;
const SECONDS_PER_RUN = 8;
const LEAST_FRAMES_PER_SECOND = 1.25;
const LEAST_PIXELS_IN_SIGHT = 160;
// Where the player is all that there is to press. A clicker sends Page Up and Page Down.
const KEYS = { ArrowLeft: "back", ArrowRight: "forward", ArrowUp: "back", ArrowDown: "forward",
  PageUp: "back", PageDown: "forward", Home: "first", End: "last", " ": "play" };

if (!root.player) {
  root.player = { position: 0, speed: 1, playing: false, run: null };  // Outlives each rerun.
  root.player.sentence = document.head.appendChild(document.createElement("style"));
  // A chart that has just been drawn writes back the value it saw, which may be out of date.
  Object.defineProperty(root, "value", { get: () => Math.floor(root.player.position), set() {} });
}

function chartInSight() {
  const chart = document.querySelector('[data-testid="stVegaLiteChart"]');
  return chart?.getBoundingClientRect().bottom > LEAST_PIXELS_IN_SIGHT;
}

export default function player({ parentElement, data, setTriggerValue }) {
  const state = root.player;
  const [play, back, forward, scrub, readout, speed] = parentElement.querySelector(".player").children;
  const last = data.labels.length - 1;
  const pace = Math.max(last / SECONDS_PER_RUN, LEAST_FRAMES_PER_SECOND);
  let shown = null;

  function show() {
    if (shown === root.value) return;
    shown = scrub.value = root.value;
    readout.textContent = data.labels[shown];
    scrub.setAttribute("aria-valuetext", data.labels[shown]);
    if (!state.playing || document.querySelector(".st-key-sentences")) {
      state.sentence.textContent = `.st-key-sentences p:nth-child(${shown + 1}) { display: block; visibility: visible; }`;
    }
    root.dispatchEvent(new Event("tick"));
  }

  function advance(now, before) {
    if (!play.isConnected) return;
    // A run that began by itself waits to be seen, since a prediction sits far below its chart.
    state.unseen &&= !chartInSight();
    // A hidden tab gets no frames, so a long gap is not made up for.
    if (!state.unseen) state.position += Math.min((now - before) / 1000, 0.1) * pace * state.speed;
    if (state.position >= last) return settleAt(state.byItself ? data.rest : last);
    show();
    state.request = requestAnimationFrame((next) => advance(next, now));
  }

  function setPlaying(playing) {
    state.playing = playing;
    play.setAttribute("aria-label", (play.title = playing ? "Pause" : "Play"));
    cancelAnimationFrame(state.request);
    if (playing) state.request = requestAnimationFrame((now) => advance(now, now));
    show();
  }

  function stopAt(frame) {
    state.position = Math.max(0, Math.min(frame, last));
    state.untouched = false;
    setPlaying(false);
  }

  // Where the clock runs over a setting, the frame that it stops at goes into the address.
  function settleAt(frame) {
    stopAt(frame);
    if (data.key && root.value !== state.linked) {
      state.linked = root.value;
      setTriggerValue("stop", data.values[root.value]);
    }
  }

  play.onclick = () => {
    if (state.playing) return settleAt(root.value);
    if (state.untouched || root.value === last) state.position = 0;
    state.untouched = state.byItself = state.unseen = false;
    setPlaying(true);
  };
  back.onclick = () => settleAt(root.value - 1);
  forward.onclick = () => settleAt(root.value + 1);
  scrub.oninput = () => stopAt(Number(scrub.value));
  scrub.onchange = () => settleAt(Number(scrub.value));
  speed.onchange = () => (state.speed = Number(speed.value));
  const actions = {
    play: play.onclick,
    back: back.onclick,
    // A view opens on its finished picture, from which a first step forward begins the run.
    forward: () => (state.untouched && root.value === last ? settleAt(0) : forward.onclick()),
    first: () => settleAt(0),
    last: () => settleAt(last),
    stopAt,
  };
  Object.assign(state, { actions, keys: KEYS, data, pace });  // For presenting and for recording.

  scrub.parentElement.toggleAttribute("data-key", Boolean(data.key));
  scrub.max = last;
  scrub.setAttribute("aria-label", data.name);
  speed.value = state.speed;
  readout.style.setProperty("--longest", `${Math.max(...data.labels.map((label) => label.length))}ch`);
  if (data.isEcho) {
    state.run = data.run;  // The address has followed the player, which may have moved on since.
  } else if (state.run !== data.run) {
    // A new run opens on its finished picture, or plays once and then settles on it.
    const moving = data.autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    Object.assign(state, { run: data.run, playing: moving, untouched: !moving, linked: data.rest });
    state.byItself = state.unseen = moving;
    state.position = moving ? 0 : data.rest;
  }
  state.position = Math.min(state.position, last);
  setPlaying(state.playing);
}
