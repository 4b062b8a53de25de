// Sorting and copying tables, choosing a heat map, and opening what is folded for the printer.
function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const cells = [...body.rows].map(row => row.cells[header.cellIndex]);
  const isNumeric = cells.some(cell => cell.dataset.order);
  const last = header.ariaSort;
  const descending = last ? last === "ascending" : isNumeric && !header.classList.contains("label");
  const compare = isNumeric
    ? (a, b) => a.dataset.order - b.dataset.order
    : (a, b) => a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  // A cell with no figure goes last, either way.
  cells.sort((a, b) => !a.dataset.order - !b.dataset.order || (descending ? compare(b, a) : compare(a, b)) || 0);
  body.append(...cells.map(cell => cell.parentElement));
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = descending ? "descending" : "ascending";
}

for (const button of document.querySelectorAll(".sorts th button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}

// A copy has the rows in the order in which they are shown.
for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const figure = button.closest("figure");
    const [head, rows, foot] = JSON.parse(figure.dataset.copies)[button.dataset.copy];
    const text = head + [...figure.querySelectorAll("tbody tr")].map(row => rows[row.dataset.place]).join("") + foot;
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => { button.textContent = label; }, 1500);
    } catch {
      // A page that is served without HTTPS may not use the clipboard.
      figure.querySelector("textarea")?.remove();
      figure.appendChild(Object.assign(document.createElement("textarea"), { value: text, readOnly: true })).select();
    }
  });
}

const widths = new ResizeObserver(entries => {
  for (const { target } of entries) {
    target.parentElement.querySelector(".scrolls").hidden = target.scrollWidth <= target.clientWidth + 1;
  }
});
document.querySelectorAll("figure.table .scroll").forEach(scroll => widths.observe(scroll));

document.getElementById("maps")?.addEventListener("change", event => {
  document.querySelectorAll(".map").forEach((map, index) => { map.hidden = index !== event.target.selectedIndex; });
});

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll(".fold:not([open])")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => { for (const fold of folded) fold.open = false; });
