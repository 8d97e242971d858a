// Shows the next entry while a decision is being saved. The server's reply then replaces it.
(() => {
  const ADVANCING = ["accept", "drop", "uncite", "escalate", "skip"];
  const screen = document.getElementById("screen");
  let shown = null;

  document.addEventListener("htmx:beforeSend", ({ target, detail }) => {
    const action = detail.requestConfig.formData.get("action");
    const advances = target.id === "decide" && ADVANCING.includes(action);
    const template = document.querySelector("#upcoming > template");
    if (!advances || !template) return;
    const copy = template.content.firstElementChild.cloneNode(true);
    shown = { copy, request: detail.xhr, focus: document.activeElement };
    screen.hidden = true;
    screen.after(copy);
    copy.dispatchEvent(new Event("evidence-shown", { bubbles: true }));
  });

  function withdraw({ detail }) {
    if (!shown || detail.xhr !== shown.request) return;
    shown.copy.remove();
    screen.hidden = false;
    // A swap sets the focus itself, and setting it here would lay the old entry out again.
    if (detail.xhr.status !== 200) shown.focus.focus({ preventScroll: true });
    shown = null;
  }

  document.addEventListener("htmx:beforeOnLoad", withdraw);
  document.addEventListener("htmx:afterRequest", withdraw);
})();
