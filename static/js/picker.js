// Choosing a cause. Nothing is escalated from a list that has not caught up with the search.
(() => {
  const search = () => document.querySelector("[name=find]");
  const listed = () => [...document.querySelectorAll("#causes input")];
  const button = () => search().closest("form").querySelector("[value=escalate]");
  const isBehind = () => search().value !== document.querySelector("[data-found]").dataset.found;
  const namesNewCause = () => document.getElementById("new-cause").checked;
  let awaiting = null; // What to do once it has.

  document.addEventListener("input", ({ target }) => {
    if (target.dataset.picks) document.getElementById(target.dataset.picks).checked = true;
    if (target !== search()) return;
    awaiting = null;
    for (const radio of target.form.querySelectorAll("[name=cause]")) radio.checked = false;
  });

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target !== search()) return;
    event.preventDefault();
    if (!isBehind()) return listed()[0]?.focus();
    awaiting = () => listed()[0]?.focus();
    button().focus(); // The next key is a command, and no part of the search.
  });

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[value=escalate]") || !isBehind() || namesNewCause()) return;
    event.preventDefault();
    // Among several matches, nobody has seen which comes first.
    awaiting = () => (listed().length === 1 ? button().form.requestSubmit(button()) : listed()[0]?.focus());
  });

  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id === "screen") awaiting = null;
    if (target.id !== "causes") return;
    if (isBehind() || document.activeElement.dataset.picks) {
      for (const radio of listed()) radio.checked = false;
      document.getElementById("new-cause").checked = Boolean(document.activeElement.dataset.picks);
      return;
    }
    awaiting?.();
    awaiting = null;
  });
})();
