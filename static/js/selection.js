// Ticking entries in a list: all at once, or a range with Shift. The tab keeps a list's ticks
// from page to page, until they are decided.
(() => {
  const keyOf = (list) => `reviewqueue-ticks ${list}`;
  const deciding = document.querySelector("[data-uses-selection]");
  deciding?.addEventListener("submit", () => sessionStorage.removeItem(keyOf(deciding.dataset.usesSelection)));

  const form = document.querySelector("[data-selection]");
  const button = form?.querySelector("[data-ticked]");
  if (!button) return;
  const key = keyOf(form.dataset.selection);
  const boxes = [...form.querySelectorAll("input[name=entry]")];
  const ticked = new Set(JSON.parse(sessionStorage.getItem(key)));
  let last = null;

  function show() {
    boxes.forEach((box) => (box.checked = ticked.has(box.value)));
    const here = boxes.filter((box) => box.checked).length;
    const isOver = ticked.size > button.dataset.most;
    button.disabled = ticked.size === 0 || isOver;
    button.textContent = ticked.size ? `Decide the ${ticked.size} ticked…` : "Decide the ticked entries…";
    form.querySelector("[data-tick-all]").checked = here === boxes.length;
    form.querySelector("[data-untick]").hidden = ticked.size === 0;
    form.querySelector("[data-elsewhere]").textContent = isOver
      ? `At most ${button.dataset.most} can be ticked. Filter the list and decide all.`
      : ticked.size > here ? `Ticked on other pages: ${ticked.size - here}` : "";
  }

  function tick(some, isOn) {
    some.forEach((box) => (isOn ? ticked.add(box.value) : ticked.delete(box.value)));
  }

  form.addEventListener("click", ({ target, shiftKey }) => {
    if (target.matches("[data-tick-all]")) {
      tick(boxes, target.checked);
    } else if (target.matches("[data-untick]")) {
      ticked.clear();
    } else if (boxes.includes(target)) {
      const ends = [shiftKey && last ? last : target, target].map((box) => boxes.indexOf(box));
      tick(boxes.slice(Math.min(...ends), Math.max(...ends) + 1), target.checked);
      last = target;
    }
    sessionStorage.setItem(key, JSON.stringify([...ticked]));
    show();
  });
  form.addEventListener("formdata", ({ formData }) => formData.set("entry", [...ticked].join(".")));
  // Going back restores the boxes as they were left, after this script has run.
  addEventListener("pageshow", show);
  show();
})();
