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

function setUpTable(block) {
  const body = block.querySelector("tbody");
  const search = block.querySelector("input");
  const more = block.querySelector(".more");
  const rows = [...body.rows];
  const first = Number(block.dataset.first ?? Infinity);
  let whole = false;

  function show() {
    const words = search?.value.toLowerCase().split(/\s+/) ?? [];
    let matches = 0;
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
      matches += !row.hidden;
      row.classList.toggle("later", !whole && matches > first && !("pinned" in row.dataset));
    }
    more.hidden = matches > 0 && matches <= first;
    more.disabled = !matches;
    const offer = whole ? `Show the first ${first} rows` : `Show all ${matches} rows`;
    more.textContent = matches ? offer : "No row matches";
  }

  for (const heading of all("th", block)) {
    const cells = rows.map((row) => row.cells[heading.cellIndex]).filter(isSingle);
    if (!heading.matches(".name") && cells.some((cell) => cell.dataset.value)) {
      for (const cell of [heading, ...cells]) cell.classList.add("number");
    }
    heading.querySelector("button")?.addEventListener("click", () => {
      sortBy(heading, rows);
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
