// A visitor may leave, by the menu or Back, while an action's address is still on its way. It then
// lands on the wrong entry of the history, and this puts the right one back.

export default function ({ data }) {
  const all = [...new URLSearchParams(location.search)];
  const isOurs = ([key]) => !key.startsWith("embed");
  if (JSON.stringify(all.filter(isOurs)) !== JSON.stringify(data.late)) return;
  const right = new URLSearchParams([...all.filter((pair) => !isOurs(pair)), ...data.right]);
  history.replaceState({}, "", location.pathname + (right.size ? `?${right}` : ""));
  dispatchEvent(new PopStateEvent("popstate"));
}
