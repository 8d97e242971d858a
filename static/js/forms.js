// Plain forms: a second click on a slow one sends nothing, nor does a reload, and Back shows the
// page's own choices. The server refuses a repeat too, but then the first reply is lost, and any
// secret with it.
(() => {
  const PATIENCE = 5000; // After this, a form whose request was stopped can be sent again.
  let sentAt = -Infinity;

  // htmx has prevented the default of its own forms by the time that the event gets here.
  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
    if (event.timeStamp - sentAt < PATIENCE) event.preventDefault();
    else sentAt = event.timeStamp;
  });

  const result = document.querySelector("[data-address-on-reload]");
  if (result) history.replaceState(null, "", result.dataset.addressOnReload);

  // A browser puts back what was chosen on leaving, which belongs to the page that came next.
  const filters = document.querySelectorAll("form[method=get]");
  for (const form of filters) form.setAttribute("autocomplete", "off");
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    sentAt = -Infinity;
    for (const form of filters) form.reset();
  });
})();
