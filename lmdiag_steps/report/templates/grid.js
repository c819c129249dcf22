const grid = document.getElementById("grid");
const rows = [...grid.tBodies[0].rows];
const search = document.getElementById("search");
const chips = [...document.querySelectorAll(".controls button")];
const words = rows.map((row) => `${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase());

function filter() {
  const wanted = search.value.toLowerCase().split(/\s+/);
  const statuses = chips.filter((chip) => chip.ariaPressed === "true").map((chip) => chip.value);
  rows.forEach((row, i) => {
    const hasStatus = !statuses.length || statuses.includes(row.dataset.status);
    row.hidden = !(hasStatus && wanted.every((word) => words[i].includes(word)));
  });
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").value = shown < rows.length ? `${shown} of ${rows.length} shown` : "";
}

function sort(heading) {
  const column = heading.cellIndex;
  // Names start from A; statuses and numbers from the worst or largest.
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : column > 0;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const keyed = rows.map((row, i) => [column ? parseFloat(row.cells[column]?.dataset.key) : i, row]);
  keyed.sort(([a], [b]) => isNaN(a) - isNaN(b) || (descending ? b - a : a - b) || 0);
  grid.tBodies[0].replaceChildren();
  grid.tBodies[0].append(...keyed.map(([, row]) => row));
}

search.addEventListener("input", filter);
for (const chip of chips) {
  chip.addEventListener("click", () => {
    chip.ariaPressed = String(chip.ariaPressed !== "true");
    filter();
  });
}
for (const heading of grid.tHead.rows[0].cells) heading.addEventListener("click", () => sort(heading));
