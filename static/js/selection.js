// Ticking entries in a list: all at once, or a range with Shift.
document.querySelectorAll("[data-selection]").forEach((form) => {
  const boxes = [...form.querySelectorAll("input[name=entry]")];
  const button = form.querySelector("[data-ticked]");
  if (!button) return;
  let last = null;

  function update() {
    const count = boxes.filter((box) => box.checked).length;
    button.disabled = count === 0;
    button.textContent = count ? `Decide the ${count} ticked…` : "Decide the ticked entries…";
  }

  form.addEventListener("click", ({ target, shiftKey }) => {
    if (target.matches("[data-tick-all]")) {
      boxes.forEach((box) => (box.checked = target.checked));
    } else if (boxes.includes(target)) {
      const ends = [shiftKey && last ? last : target, target].map((box) => boxes.indexOf(box));
      boxes.slice(Math.min(...ends), Math.max(...ends) + 1).forEach((box) => (box.checked = target.checked));
      last = target;
    }
    update();
  });
  update();
});
