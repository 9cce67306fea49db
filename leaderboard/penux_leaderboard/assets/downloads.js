// Saving what is on show to disk, and copying text.

// A download is the same on every screen.
const DOWNLOAD_SPAN = 560;
const PNG_SCALE = 3;
// A spreadsheet would run these as formulas. The pattern is the one that guards leaderboard.csv.
const FORMULA = new RegExp(`^(?:${payload.formula})`);

// The options that a block stands under, outermost first, such as its pipeline.
function optionsAbove(block) {
  const option = block.closest("[data-option]");
  if (!option) return [];
  const label = option.parentNode.dataset.label.toLowerCase();
  return [...optionsAbove(option.parentNode), [label, option.dataset.option]];
}

function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function csvAddress(block) {
  const { names, rows } = tableOf(block);
  const whose = optionsAbove(block).filter(([label]) => label === "pipeline" && !names.includes(label));
  const lines = [
    [...whose.map(([label]) => label), ...names],
    ...rows.map((row) => [...whose.map(([, name]) => name), ...names.map((name) => row[name])]),
  ];
  const text = lines.map((line) => line.map(csvField).join(",") + "\n").join("");
  // Without the byte-order mark, Excel garbles names that are not ASCII.
  return URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
}

function drawingAddress(block) {
  const text = new XMLSerializer().serializeToString(block.querySelector("svg"));
  return URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
}

async function imageAddress(figure, format, whose) {
  const spec = drawingOf(figure, DOWNLOAD_SPAN);
  const text = figure.querySelector("h3").textContent;
  spec.title = { text, subtitle: whose, frame: "bounds" };
  spec.marks = spec.marks.filter(({ role }) => role !== "hover");
  spec.padding = 10;
  const { view, finalize } = await embed(element("div"), spec);
  const address = await view.toImageURL(format, format === "png" ? PNG_SCALE : 1);
  finalize();
  return address;
}

async function download(block, format) {
  const whose = optionsAbove(block).map(([, name]) => titleOf(name));
  const leading = block.closest(".overlay") ? [titleOf(pipelinesShown(block)[0])] : [];
  const name = [block.dataset.name, ...whose, ...leading].join(" ");
  const stem = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
  const link = element("a", { download: `${stem.join("-").slice(0, 120)}.${format}` });
  if (format === "csv") link.href = csvAddress(block);
  else if (block.matches(".drawing")) link.href = drawingAddress(block);
  else link.href = await imageAddress(block, format, whose.join(" · "));
  link.click();
}

for (const button of all("[data-format]")) {
  button.onclick = () => download(button.closest("[data-name]"), button.dataset.format);
}

for (const button of all(".copy")) {
  button.ariaLive = "polite";
  button.onblur = () => (button.textContent = "Copy");
  button.onclick = async () => {
    const parts = all("p, pre", button.parentNode);
    try {
      await navigator.clipboard.writeText(parts.map((each) => each.textContent).join("\n\n"));
      button.textContent = "Copied";
    } catch {
      // A page that is served without HTTPS has no clipboard.
      getSelection().setBaseAndExtent(parts[0], 0, parts.at(-1), parts.at(-1).childNodes.length);
      button.textContent = "Press Ctrl+C";
    }
  };
}
