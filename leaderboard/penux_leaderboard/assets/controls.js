// Tabs, pickers, sliders and printing.

const tabs = all("[role=tab]");
function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}
function openTab(chosen) {
  showTab(chosen);
  // The tab bar sticks to the top, so the reader may be far down the panel that just closed.
  const panel = document.getElementById(chosen.getAttribute("aria-controls"));
  const overshoot = panel.getBoundingClientRect().top - chosen.parentNode.offsetHeight;
  if (overshoot < 0) scrollBy(0, overshoot);
}
tabs.forEach((tab, index) => {
  tab.onclick = () => openTab(tab);
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = tabs.at((index + step) % tabs.length);
    next.focus();
    openTab(next);
  };
});

function pick(label, name) {
  for (const picker of all(".picker")) {
    const options = all(":scope > [data-option]", picker);
    if (picker.dataset.label !== label || !options.some((o) => o.dataset.option === name)) continue;
    picker.querySelector("select").value = name;
    for (const option of options) option.hidden = option.dataset.option !== name;
  }
}
for (const picker of all(".picker")) {
  const select = picker.querySelector("select");
  // A browser may restore an earlier choice on reload, and the wrong figures would sit under it.
  select.autocomplete = "off";
  select.onchange = () => pick(picker.dataset.label, select.value);
}

for (const overlay of all(".overlay")) {
  const select = overlay.querySelector("select");
  const chips = all(".chip", overlay);
  const update = () => {
    chips.forEach((chip, index) => (select.options[index + 1].disabled = !chip.hidden));
    select.hidden = chips.every((chip) => !chip.hidden);
    select.value = "";
    drawInView();
  };
  select.onchange = () => {
    const chip = chips[select.selectedIndex - 1];
    chip.hidden = false;
    // Last in line, so that the curves already drawn keep their colours.
    select.before(chip);
    update();
  };
  for (const chip of chips) {
    chip.onclick = () => {
      chip.hidden = chosenPipelines(overlay).length > 1;
      update();
    };
  }
  update();
}

for (const slider of all(".slider")) {
  const input = slider.querySelector("input");
  const rows = rowsOf(slider);
  input.oninput = () => {
    for (const output of all("[data-column]", slider)) {
      const { column } = output.dataset;
      const value = rows[input.value][column];
      if (value === null) output.textContent = "undefined";
      else if (column.endsWith("_per_100")) output.textContent = value.toFixed(1);
      else output.textContent = `${(100 * value).toFixed(1)}%`;
    }
    input.ariaValueText = slider.querySelector("output").textContent;
  };
  input.oninput();
}

// Back and reload bring the reader to the same tab, choices and filters, with the rows to match.
const remembered = all(".picker > label > select, .table input");
addEventListener("pageshow", () => {
  const { tab, values } = history.state ?? {};
  if (values?.length !== remembered.length) return;
  remembered.forEach((control, index) => {
    if (control.value === values[index]) return;
    if (control.options && ![...control.options].some((o) => o.value === values[index])) return;
    control.value = values[index];
    control.dispatchEvent(new Event(control.options ? "change" : "input"));
  });
  if (tabs[tab]) showTab(tabs[tab]);
});
function remember() {
  const tab = tabs.findIndex((each) => each.ariaSelected === "true");
  history.replaceState({ tab, values: remembered.map((control) => control.value) }, "");
}
for (const kind of ["change", "click", "keyup"]) addEventListener(kind, remember);

// Figures are drawn at a fixed size, so the page takes the paper's width before they are.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all("details:not([open])");
  for (const details of unfolded) details.open = true;
  document.body.classList.add("paper");
  all("figure").forEach(draw);
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
  document.body.classList.remove("paper");
  drawInView();
});
