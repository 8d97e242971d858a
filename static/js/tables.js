// A table that is too wide for a phone becomes a list, with each value beside its heading.
(() => {
  const narrow = matchMedia("(max-width: 50rem)");

  function label(table) {
    const headings = [...(table.tHead?.rows[0].cells ?? [])];
    for (const row of table.querySelectorAll("tbody tr, tfoot tr")) {
      let column = 0;
      for (const cell of row.cells) {
        const heading = headings[column];
        const isNamed = cell.colSpan === 1 && heading && !heading.querySelector(".hidden, input");
        if (column && isNamed && !cell.matches(".wide")) cell.dataset.heading = heading.textContent.trim();
        column += cell.colSpan;
      }
    }
  }

  function fit() {
    for (const box of document.querySelectorAll(".table")) {
      box.classList.remove("stacked");
      if (!narrow.matches || box.scrollWidth <= box.clientWidth) continue;
      label(box.querySelector("table"));
      box.classList.add("stacked");
    }
  }

  fit();
  addEventListener("resize", fit);
  document.addEventListener("htmx:afterSwap", fit);
  document.addEventListener("toggle", fit, true);
})();
