"use strict";
// The page's stored tables, and saving them to disk.

const payload = JSON.parse(document.getElementById("payload").textContent);
const unpacked = (column) => column.codes?.map((code) => column.levels[code] ?? null) ?? column;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function chosenPipelines(element) {
  const overlay = element.closest(".overlay");
  return overlay && all(".chip:not([hidden])", overlay).map((chip) => chip.value);
}

function rowsOf(element) {
  const stored = payload.tables[element.dataset.table];
  const columns = stored.map(([name, column]) => [name, unpacked(column)]);
  const rows = columns[0][1].map((_, index) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[index]])),
  );
  const chosen = chosenPipelines(element);
  return chosen ? rows.filter((row) => chosen.includes(row.pipeline)) : rows;
}

// A spreadsheet would run these as formulas. The pattern is the one that guards leaderboard.csv.
const FORMULA = new RegExp(`^(?:${payload.formula})`);

function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function csvAddress(element) {
  const names = payload.tables[element.dataset.table].map(([name]) => name);
  const lines = [names, ...rowsOf(element).map((row) => names.map((name) => row[name]))];
  const text = lines.map((line) => line.map(csvField).join(",") + "\n").join("");
  // Without the byte-order mark, Excel garbles names that are not ASCII.
  return URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
}

function drawingAddress(element) {
  const text = new XMLSerializer().serializeToString(element.querySelector("svg"));
  return URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
}

function fullName(element) {
  const option = element.closest("[data-option]")?.dataset.option;
  return option ? `${element.dataset.name}: ${option}` : element.dataset.name;
}

async function download(element, format) {
  const stem = fullName(element).toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
  const link = document.createElement("a");
  if (format === "csv") link.href = csvAddress(element);
  else if (element.matches(".drawing")) link.href = drawingAddress(element);
  else link.href = await imageAddress(element, format);
  link.download = `${stem.join("-").slice(0, 80)}.${format}`;
  link.click();
}

for (const button of all("[data-format]")) {
  button.onclick = () => download(button.closest("[data-name]"), button.dataset.format);
}
