// Single-key shortcuts. `data-key="a"` clicks its element, or focuses it if it takes text.
// While a `data-key-scope` panel or a dialog is open, only the keys inside it work.
(() => {
  const OFF = "reviewqueue-keys-off";
  const TYPING = "textarea, select, input:not([type=checkbox], [type=radio]), [contenteditable]";

  function scope() {
    return (
      document.querySelector("dialog[open]") ??
      [...document.querySelectorAll("[data-key-scope][open]")].pop() ??
      document
    );
  }

  function targetOf(key) {
    const within = scope();
    return [...within.querySelectorAll("[data-key]")].findLast((element) => {
      const holder = element.matches("summary") ? element.parentElement.parentElement : element;
      const panel = holder.closest("dialog, [data-key-scope]") ?? document;
      return element.dataset.key === key && panel === within && !element.disabled;
    });
  }

  const searchIn = (panel) => (panel === document ? null : panel.querySelector("[type=search]"));

  function escape(event) {
    const panel = scope();
    if (panel.matches?.("details")) {
      panel.open = false;
      document.activeElement.blur();
    } else if (event.target.matches(TYPING)) {
      event.target.blur();
    }
    document.getElementById("problem").replaceChildren();
  }

  document.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") return escape(event);
    if (event.repeat && event.key === "Enter" && event.target.matches("button")) event.preventDefault();
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches(TYPING) || localStorage.getItem(OFF)) return;
    // A key pressed while a decision is on its way would land on an entry nobody has read.
    if (document.querySelector(".htmx-request[data-blocks-keys]")) return;
    const target = targetOf(event.key.toLowerCase());
    // Any other letter starts a search, so that the rest of the word presses no keys.
    if (!target) return /^[\p{L}\d]$/u.test(event.key) && searchIn(scope())?.focus();
    event.preventDefault();
    if (!target.matches(TYPING)) return target.click();
    target.focus();
    if (target.matches("input")) target.select(); // What is typed replaces a suggestion.
  });

  document.addEventListener("click", (event) => {
    const opener = event.target.closest("[data-dialog]");
    if (!opener) return;
    const dialog = document.getElementById(opener.dataset.dialog);
    const toggle = dialog.querySelector("[data-keys-toggle]");
    if (toggle) toggle.checked = !localStorage.getItem(OFF);
    dialog.showModal();
  });

  // Guidelines that have changed open by themselves, once.
  function showUnread() {
    const dialog = document.querySelector("dialog[data-unread]");
    dialog?.removeAttribute("data-unread");
    dialog?.showModal();
  }
  showUnread();
  document.addEventListener("htmx:afterSettle", showUnread);

  // Single keys must be something one can turn off: speech input types them by accident.
  document.addEventListener("change", (event) => {
    if (!event.target.matches("[data-keys-toggle]")) return;
    if (event.target.checked) localStorage.removeItem(OFF);
    else localStorage.setItem(OFF, "1");
  });
})();
