// A note outlasts a reload, an undo and Back. The tab keeps it until its entry's form is sent.
(() => {
  const keyOf = (box) => `reviewqueue-note ${box.dataset.kept}`;
  let sent = null;

  function restore() {
    const box = document.querySelector("#screen [data-kept]");
    if (box) box.value = sessionStorage.getItem(keyOf(box)) ?? box.value;
  }

  restore();
  document.addEventListener("input", ({ target }) => {
    if (target.dataset.kept) sessionStorage.setItem(keyOf(target), target.value);
  });
  document.addEventListener("htmx:beforeSend", ({ target }) => {
    if (!target.matches("form:not([data-background])")) return;
    const box = target.querySelector("[data-kept]");
    sent = box && keyOf(box);
  });
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id !== "screen") return;
    if (sent) sessionStorage.removeItem(sent);
    restore();
  });
})();
