// Runs in the page. Notes the last input, and the first paint after the last change to a result.
window.stopwatch = { input: 0, painted: 0 };
for (const type of ["keydown", "pointerup", "pointermove"]) {
  addEventListener(type, () => (stopwatch.input = performance.now()), true);
}
new MutationObserver((changes) => {
  const results = '.st-key-verdict, [data-testid="stVegaLiteChart"]';
  if (changes.some(({ target }) => (target.parentElement ?? target).closest?.(results))) {
    requestAnimationFrame(() => setTimeout(() => (stopwatch.painted = performance.now())));
  }
}).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

// Resolves to the milliseconds from input to paint, or to null if the input changed nothing.
stopwatch.read = (patience = 700) => new Promise((resolve) => {
  let busy = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    if (!document.querySelector('[data-test-script-state="notRunning"]')) busy = now;
    const changed = stopwatch.painted > stopwatch.input;
    if (now - Math.max(busy, stopwatch.painted) < (changed ? 250 : patience)) return;
    clearInterval(timer);
    resolve(changed ? stopwatch.painted - stopwatch.input : null);
  }, 20);
});

stopwatch.rest = () => stopwatch.read(250);

// Moves on a frame at every paint for two seconds, and resolves to the paints a second.
// That is harder than playing, which at its usual speed moves on only at every third paint.
stopwatch.playback = (player) => new Promise((resolve) => {
  const scrub = player.querySelector(".scrub");
  const began = performance.now();
  let paints = 0;
  requestAnimationFrame(function paint() {
    const seconds = (performance.now() - began) / 1000;
    if (seconds > 2) return resolve(paints / seconds);
    scrub.value = paints++ % (Number(scrub.max) + 1);
    scrub.dispatchEvent(new Event("input"));
    requestAnimationFrame(paint);
  });
});
