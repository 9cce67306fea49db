// Tabs, sliders, the page's address, and printing.

const tabs = all("[role=tab]");
const bar = document.querySelector("nav");
const panelOf = (tab) => document.getElementById(tab.getAttribute("aria-controls"));
function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    panelOf(tab).hidden = tab !== chosen;
  }
}
const belowBar = (tab) => panelOf(tab).getBoundingClientRect().top - bar.offsetHeight;
function openTab(chosen) {
  showTab(chosen);
  // The bar sticks to the top, so the reader may be far down the panel that just closed.
  scrollBy(0, Math.min(belowBar(chosen), 0));
  tabInAddress = true;
}
tabs.forEach((tab, index) => {
  tab.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openTab(tab);
  };
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = tabs.at((index + step) % tabs.length);
    next.focus();
    openTab(next);
  };
});
if (bar) {
  const measure = () => document.body.style.setProperty("--bar-height", `${bar.offsetHeight}px`);
  new ResizeObserver(measure).observe(bar);
}

for (const slider of all(".slider")) {
  const input = slider.querySelector("input");
  const { along } = slider.dataset;
  const start = part(slider.dataset.start);
  const others = tableOf(slider).rows.filter((row) => row[along] !== start[along]);
  const rows = [start, ...others].sort((a, b) => a[along] - b[along]);
  Object.assign(input, { max: rows.length - 1, defaultValue: rows.indexOf(start) });
  input.oninput = () => {
    for (const output of all("[data-column]", slider)) {
      const { column } = output.dataset;
      const value = rows[input.value][column];
      if (value === null) output.textContent = "undefined";
      else if (column.endsWith("_per_100")) output.textContent = value.toFixed(1);
      else output.textContent = `${(100 * value).toFixed(1)}%`;
    }
    slider.querySelector(".start").hidden = input.value !== input.defaultValue;
    input.ariaValueText = slider.querySelector("output").textContent;
  };
  input.oninput();
}

// The address holds what the reader has chosen, so a link, Back and reload all show the same.
let tabInAddress = false;
const settings = [
  ...[pipelineList].filter(Boolean).map((list) => ({
    key: "pipeline",
    get: () => list.value,
    set: (name) => (list.value = offers(list, name) ? name : list.options[0].value),
  })),
  ...[...new Set(ownLists.map(labelOf))].map((label) => ({
    key: `with-${label.toLowerCase()}`,
    get: () => ownLists.find((list) => labelOf(list) === label).value,
    set: (name) => pick(label, name),
  })),
  ...all(".overlay").map((overlay, index) => ({
    key: `beside-${index + 1}`,
    get: () => overlay.beside.join("|"),
    set: (names) => (overlay.beside = names.split("|").filter(Boolean)),
  })),
  ...all(".table input").map((input, index) => ({
    key: `filter-${index + 1}`,
    get: () => input.value,
    set: (words) => ((input.value = words), input.dispatchEvent(new Event("input"))),
  })),
].map((setting) => ({ ...setting, usual: setting.get() }));

function writeAddress() {
  const changed = settings.filter(({ get, usual }) => get() !== usual);
  const pairs = changed.map(({ key, get }) => [key, get()]);
  for (const tab of tabs) tab.hash = new URLSearchParams([["tab", tab.dataset.tab], ...pairs]);
  const open = tabs.find((tab) => tabInAddress && tab.ariaSelected === "true");
  const hash = open ? open.hash.slice(1) : String(new URLSearchParams(pairs));
  if (hash !== location.hash.slice(1)) history.replaceState(null, "", `#${hash}`);
}

function readAddress(arriving) {
  const asked = new URLSearchParams(location.hash.slice(1));
  for (const { key, set, usual } of settings) set(asked.get(key) ?? usual);
  follow();
  const tab = tabs.find((each) => each.dataset.tab === asked.get("tab"));
  tabInAddress = Boolean(tab);
  showTab(tab ?? tabs[0]);
  if (tab && arriving) scrollBy(0, belowBar(tab));
  writeAddress();
}
readAddress(performance.getEntriesByType("navigation")[0]?.type === "navigate");
addEventListener("hashchange", () => readAddress(true));
for (const kind of ["change", "input", "click", "keyup"]) addEventListener(kind, writeAddress);

// Figures are drawn at a fixed size, so the page takes the paper's width before they are.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all("details:not([open])");
  for (const details of unfolded) details.open = true;
  document.body.classList.add("paper");
  all("figure").forEach(draw);
  for (const table of all(".scroll > table")) {
    table.style.removeProperty("--fit");
    table.style.setProperty("--fit", Math.min(1, table.parentNode.clientWidth / table.offsetWidth) || 1);
  }
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
  document.body.classList.remove("paper");
  drawInView();
});
