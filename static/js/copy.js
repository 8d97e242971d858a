// Buttons that copy an id or a snippet. A page that is not served securely has no clipboard.
(() => {
  if (!navigator.clipboard) return;
  const show = () => document.querySelectorAll("[data-copy]").forEach((it) => (it.hidden = false));
  show();
  document.addEventListener("htmx:load", show);
  document.addEventListener("click", async ({ target: button }) => {
    if (!button.matches("[data-copy]")) return;
    await navigator.clipboard.writeText(button.dataset.copy || button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
})();
