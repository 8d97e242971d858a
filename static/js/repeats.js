// The second half of a double click, or a key that bounces or is held, must not press what the
// first half brought up. Another key, or a click elsewhere, works at once.
(() => {
  const REPEAT_MS = 400;
  const SAME_PLACE_PX = 24;
  const CARRIED = "reviewqueue-last-press";
  const timeOf = (event) => performance.timeOrigin + event.timeStamp;

  // The latest press. It is spent once it has sent a form or left a page.
  let press = JSON.parse(sessionStorage.getItem(CARRIED));
  let shownAt = 0;
  let previewed = null;

  function spend() {
    if (press) press.isSpent = true;
  }

  function notice(event, key) {
    const next = { key, x: event.clientX ?? 0, y: event.clientY ?? 0, at: timeOf(event) };
    const isSame = press?.key === key && Math.hypot(next.x - press.x, next.y - press.y) < SAME_PLACE_PX;
    const isSoon = isSame && (event.repeat || next.at - Math.max(press.at, shownAt) < REPEAT_MS);
    next.isRepeat = next.isSpent = isSoon && press.isSpent;
    press = { ...next, heardAt: Date.now() };
  }

  addEventListener("keydown", (event) => notice(event, event.key), true);
  addEventListener("pointerdown", (event) => notice(event, "pointer"), true);
  addEventListener("input", () => (press = null), true);
  addEventListener("submit", spend, true);
  addEventListener("pagehide", () => {
    spend();
    sessionStorage.setItem(CARRIED, JSON.stringify(press));
  });

  // Keys reach buttons as clicks too. A screen reader's click follows no press, hence the time.
  addEventListener("click", (event) => {
    if (!press?.isRepeat || Date.now() - press.heardAt > REPEAT_MS) return;
    if (!event.target.closest("button, summary")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // A slow reply must not use the time up, unless its entry was on screen while it was awaited.
  const subjectOf = (element) => element.querySelector("[data-subject]")?.dataset.subject;
  addEventListener("evidence-shown", (event) => {
    previewed = subjectOf(event.target);
    shownAt = timeOf(event);
  });
  addEventListener("htmx:afterSwap", (event) => {
    if (event.detail.requestConfig?.triggeringEvent?.type !== "submit") return;
    if (!previewed || previewed !== subjectOf(event.target)) {
      shownAt = timeOf(event);
      spend();
    }
    previewed = null;
  });
})();
