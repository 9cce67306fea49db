// Sorting, filtering and shortening of tables.

const isSingle = (cell) => cell?.colSpan === 1;

function sortBy(heading, rows) {
  const cell = (row) => row.cells[heading.cellIndex];
  const numeric = heading.classList.contains("number");
  const [first, second] = numeric ? ["descending", "ascending"] : ["ascending", "descending"];
  const order = heading.ariaSort === first ? second : first;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = order;
  const sign = order === "ascending" ? 1 : -1;
  const lacks = (row) => !isSingle(cell(row)) || (numeric && !cell(row).dataset.value);
  const compare = (a, b) =>
    numeric
      ? a.dataset.value - b.dataset.value
      : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  // A row with no value goes last, whichever way the column runs.
  rows.sort((a, b) =>
    lacks(a) || lacks(b) ? lacks(a) - lacks(b) : sign * compare(cell(a), cell(b)),
  );
}

// Rows that stand together in a short table may be far apart in the whole one.
function markGaps(rows) {
  let waiting = 0;
  for (const row of rows.filter((each) => !each.matches(".unmatched"))) {
    if (row.matches(".later")) waiting += 1;
    else if (waiting) {
      const said = `${waiting} row${waiting > 1 ? "s" : ""} not shown`;
      row.before(element("tr", { className: "gap" }, element("td", { colSpan: 99 }, said)));
      waiting = 0;
    }
  }
}

function setUpTable(block) {
  const body = block.querySelector("tbody");
  const search = block.querySelector("input");
  const more = element("button", { className: "more" });
  block.querySelector(".scroll").after(more);
  const rows = [...body.rows];
  const first = Number(block.dataset.first ?? Infinity);
  let whole = false;
  let sorted = false;

  function show() {
    const words = search?.value.toLowerCase().match(/\S+/g) ?? [];
    // A table that opens with chosen rows alone is searched in full.
    const most = first || (words.length ? Infinity : 0);
    let matches = 0;
    let waiting = 0;
    for (const gap of all(".gap", body)) gap.remove();
    for (const row of rows) {
      const text = () => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      const isMatch = words.every((word) => text().includes(word));
      matches += isMatch;
      const waits = isMatch && matches > most && !("pinned" in row.dataset);
      waiting += waits;
      row.classList.toggle("unmatched", !isMatch);
      row.classList.toggle("later", waits && !whole);
    }
    // In the order in which it opens, such a table's ranks show its gaps.
    if (first || sorted) markGaps(rows);
    const download = block.querySelector("[data-format=csv]");
    if (download) download.textContent = words.length ? "CSV of all rows" : "CSV";
    more.hidden = matches > 0 && !waiting;
    more.disabled = !matches;
    const offer = whole ? "Show fewer rows" : `Show all ${matches} rows`;
    more.textContent = matches ? offer : "No row matches";
  }

  for (const heading of all("th", block)) {
    const cells = rows.map((row) => row.cells[heading.cellIndex]).filter(isSingle);
    if (!heading.matches(".name") && cells.some((cell) => cell.dataset.value)) {
      for (const cell of [heading, ...cells]) cell.classList.add("number");
    }
    heading.querySelector("button")?.addEventListener("click", () => {
      sortBy(heading, rows);
      sorted = true;
      body.append(...rows);
      show();
    });
  }
  // A pipeline's name is one long word, and reads best broken at its plus signs.
  for (const { firstChild: name } of all("td.name", block)) {
    const parts = name?.data?.split(/(?=\+)/) ?? [];
    if (parts.length > 1) {
      name.replaceWith(...parts.flatMap((part) => [document.createElement("wbr"), part]).slice(1));
    }
  }
  search?.addEventListener("input", show);
  more.onclick = () => {
    whole = !whole;
    show();
  };
  show();
}

all(".table").forEach(setUpTable);
