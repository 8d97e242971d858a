// The review screen's conveniences. Every decision also works without them.
(() => {
  const byId = (id) => document.getElementById(id);
  let renewedAt = 0;

  function scrollToMarks(root) {
    for (const box of root.querySelectorAll("[data-scroll]")) {
      const mark = box.querySelector("[data-focus]");
      if (mark && mark.offsetTop + mark.offsetHeight > box.clientHeight) {
        box.scrollTop = mark.offsetTop - box.clientHeight / 4;
      }
    }
  }

  function arrive() {
    renewedAt = byId("hold")?.hasAttribute("data-held") ? Date.now() : 0;
    scrollToMarks(document);
  }

  function renewHold() {
    const hold = byId("hold");
    if (!hold || Date.now() - renewedAt < hold.dataset.every * 1000) return;
    renewedAt = Date.now();
    htmx.trigger(hold, "renew");
  }

  arrive();
  document.addEventListener("evidence-shown", ({ target }) => scrollToMarks(target));
  for (const name of ["keydown", "pointerdown", "wheel"]) {
    document.addEventListener(name, renewHold, { passive: true });
  }

  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id !== "screen") {
      scrollToMarks(target);
      if (target.id === "colleagues") target.querySelector("[data-first]")?.focus();
      if (["prompt", "chunks"].includes(target.id)) reveal(target.closest("details") ?? target);
      target.querySelector("[data-saves]")?.scrollIntoView({ block: "nearest" });
      return;
    }
    arrive();
    window.scrollTo(0, 0);
    document.title = `${target.querySelector("[data-title]").dataset.title} · reviewqueue`;
    byId("announcer").textContent = target.querySelector("[data-announce]")?.textContent ?? "";
    target.querySelector("h1").focus({ preventScroll: true });
  });

  function reveal(element) {
    const mark = element.querySelector(":scope > .snippet [data-focus]");
    (mark ?? element).scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("click", (event) => {
    const details = event.target.closest("summary")?.parentElement;
    const first = details?.matches("[data-enter]:not([open])") && details.querySelector("[data-first]");
    if (!first) return;
    // Opened and focused at once, because the next key is already meant for the text box.
    event.preventDefault();
    details.open = true;
    first.focus();
    first.setSelectionRange?.(first.value.length, first.value.length);
  });

  document.addEventListener("toggle", ({ target }) => {
    if (target.open && target.matches("[data-reveal]")) reveal(target);
  }, true);

  document.addEventListener("input", ({ target }) => {
    // What was checked is no longer what would be saved.
    const save = target.closest("[data-enter]")?.querySelector("[data-saves]");
    if (!save) return;
    save.firstElementChild.textContent = "Check and preview";
    save.className = "";
    save.parentElement.replaceChildren(save);
  });

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    if (!target.matches("input, textarea, select") || target.name === "find") return;
    const panel = target.closest("[data-enter]");
    if (!panel && !target.matches(".note")) return;
    event.preventDefault();
    if (event.repeat) return;
    if (target.name === "colleague") panel.querySelector("textarea").focus();
    else if (panel) byId(panel.dataset.enter).click();
    else target.blur();
  });
})();
