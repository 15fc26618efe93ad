// The toolbar's buttons, and the menu that each chart's Save button opens.

const toolbar = {};  // The component as it was last drawn: its `part`s, its `data` and `press`.

function openMenu(button) {
  const menu = toolbar.part(".menu");
  toolbar.card = button.closest(CARD);
  toolbar.part(".run").hidden = !document.querySelector(".st-key-player");
  menu.showPopover();
  const { right, bottom } = button.getBoundingClientRect();
  menu.style.left = `${Math.max(0, right - menu.offsetWidth)}px`;
  menu.style.top = `${Math.min(bottom, innerHeight - menu.offsetHeight)}px`;
  menu.querySelector("button").focus();
}

// A run takes seconds to record. The dialog keeps the settings still meanwhile.
async function save(kind) {
  const { part, card, data } = toolbar;
  part(".menu").hidePopover();
  document.querySelector('[role="dialog"] [aria-label="Close"]')?.click();  // Share would keep the focus.
  if (kind === "csv") return toolbar.press({ csv: titleOf(card) });
  const [dialog, status, bar] = [".recording", ".recording p", "progress"].map(part);
  const ofRun = kind === "gif" || kind === "html";
  const title = ofRun ? questionOnScreen() : titleOf(card);
  const stop = new AbortController();
  const progress = (share) => (stop.signal.throwIfAborted(), (bar.value = share));
  dialog.onclose = () => stop.abort();
  status.textContent = "Recording the run…";
  bar.value = 0;
  if (ofRun) dialog.showModal();
  try {
    const make = { svg: svgFile, png: pngFile, gif: gifFile, html: htmlFile }[kind];
    download(await make({ card, progress, template: data.replay }), title, kind);
    dialog.close();
  } catch (error) {
    if (stop.signal.aborted) return;
    status.textContent = `Nothing was saved. ${error.message}`;
    dialog.showModal();
  }
}

function download(blob, title, kind) {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "chart";
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: `${name}.${kind}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

document.addEventListener("click", (event) => {
  const button = event.composedPath()[0].closest?.("button");
  if (button?.matches(".chart-head .save")) openMenu(button);
  else if (button?.dataset.save) save(button.dataset.save);
});

// Only the server has a chart's numbers in full. Its answer may be drawn twice, and is saved once.
addEventListener("csv", ({ detail: { id, title, text } }) => {
  if (id !== toolbar.saved) download(new Blob([text], { type: "text/csv" }), title, "csv");
  toolbar.saved = id;
});

export default function ({ parentElement, data, setTriggerValue }) {
  const part = (selector) => parentElement.querySelector(selector);
  Object.assign(toolbar, { part, data, press: (name) => setTriggerValue("press", name) });
  for (const button of part(".toolbar").children) {
    button.classList.toggle("offered", button.dataset.modes.includes(data.mode));
    button.onclick = () => {
      if (button.name === "present") fillScreen();
      toolbar.press(button.name);
    };
  }
  if (document.body.dataset.mode !== data.mode) document.body.dataset.mode = data.mode;
  present(data.mode, () => toolbar.press("exit"));
}
