// What every htmx request shares: a fresh CSRF token, and failures that show and lose nothing.
(() => {
  const problem = () => document.getElementById("problem");

  function report(message) {
    const notice = document.createElement("p");
    notice.className = "notice bad";
    notice.textContent = message;
    problem().replaceChildren(notice);
  }

  // Polls and hold renewals run by themselves, so they neither raise nor clear a message.
  const isBackground = (event) => event.detail.elt.matches("[data-background], [hx-trigger^='every']");

  document.addEventListener("htmx:configRequest", (event) => {
    // Signing in again, even in another tab, changes the token that the page was sent with.
    const token = document.cookie.match(/(?:^|; )reviewqueue_csrf=([^;]+)/)?.[1];
    if (!token || event.detail.verb === "get") return;
    event.detail.headers["X-CSRFToken"] = token;
    event.detail.formData.delete("csrfmiddlewaretoken");
  });

  document.addEventListener("htmx:beforeRequest", (event) => {
    if (!isBackground(event)) problem().replaceChildren();
  });

  document.addEventListener("htmx:beforeSwap", (event) => {
    const { xhr, requestConfig } = event.detail;
    if (xhr.status < 400 || isBackground({ detail: requestConfig })) return;
    if (xhr.getResponseHeader("HX-Retarget")) {
      event.detail.shouldSwap = true;
    } else {
      report(`The server answered with error ${xhr.status}, so this may not be saved. Try again.`);
    }
  });

  for (const name of ["htmx:sendError", "htmx:timeout"]) {
    document.addEventListener(name, (event) => {
      if (isBackground(event)) return;
      report("The server did not answer, so this may not be saved. What you typed is kept: try again.");
    });
  }

  document.addEventListener("click", (event) => {
    if (event.target.closest("#problem") && !event.target.closest("a")) problem().replaceChildren();
  });
})();
