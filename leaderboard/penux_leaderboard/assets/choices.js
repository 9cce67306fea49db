// The page's one choice of pipeline, and all that follows it.

const pipelineList = document.getElementById("pipeline");
const chosenPipeline = () => pipelineList?.value ?? null;
const optionOf = (name) => element("option", { value: name }, titleOf(name));
const hasRivals = pipelineList?.options.length > 1;

// Null, if a block shows all of its rows.
function pipelinesShown(block) {
  const overlay = block.closest(".overlay");
  if (overlay) return overlay.shown;
  if (!block.dataset.shortlist || "whole" in block.dataset) return null;
  return [...JSON.parse(block.dataset.shortlist), chosenPipeline()];
}

// Where a block has nothing for the choice, another pipeline of the same model is the nearest.
function nearest(names) {
  const chosen = chosenPipeline();
  const { model } = pipelines.get(chosen) ?? {};
  const sibling = names.find((name) => model && pipelines.get(name)?.model === model);
  return names.includes(chosen) ? chosen : (sibling ?? names[0]);
}

const cannotFollow = (block) => [
  element("b", {}, `Not shown for ${titleOf(chosenPipeline())}.`),
  ` ${block.dataset.whyNot} `,
];

const optionsOf = (picker) => all(":scope > [data-option]", picker);
function showOption(picker, name) {
  for (const option of optionsOf(picker)) option.hidden = option.dataset.option !== name;
}

function followingPicker(picker) {
  const names = optionsOf(picker).map((option) => option.dataset.option);
  const line = element("p");
  picker.prepend(line);
  return () => {
    const name = nearest(names);
    showOption(picker, name);
    line.hidden = !hasRivals;
    line.className = name === chosenPipeline() ? "whose" : "instead";
    if (name === chosenPipeline()) return line.replaceChildren("For ", element("b", {}, titleOf(name)));
    const others = element("select", { disabled: names.length === 1 }, ...names.map(optionOf));
    others.value = name;
    others.onchange = () => showOption(picker, others.value);
    line.replaceChildren(...cannotFollow(picker), element("label", {}, "Shown instead: ", others));
  };
}

function followingOverlay(overlay) {
  const names = JSON.parse(overlay.dataset.options);
  const line = element("p", { className: "instead" });
  const list = element("select", { ariaLabel: "Pipeline to add" });
  const add = element("button", { className: "add" }, "Add");
  const chips = element("span", { style: "display: contents" });
  const bar = element("div", { className: "choice", hidden: names.length < 2 });
  bar.append("Beside it:", chips, list, add);
  overlay.prepend(line, bar);
  overlay.beside = JSON.parse(overlay.dataset.beside);

  function chipOf(name) {
    const chip = element("button", { className: "chip", value: name, title: "Remove" }, titleOf(name));
    chip.onclick = () => change(overlay.beside.filter((other) => other !== name));
    return chip;
  }
  function change(beside) {
    overlay.beside = beside;
    update();
    (list.hidden ? chips.lastChild : list).focus({ preventScroll: true });
    drawInView();
  }
  function update() {
    const first = nearest(names);
    const beside = overlay.beside.filter((name) => name !== first && names.includes(name));
    const rest = names.filter((name) => name !== first && !beside.includes(name));
    overlay.shown = [first, ...beside];
    line.hidden = !hasRivals || first === chosenPipeline();
    line.replaceChildren(...cannotFollow(overlay), `Shown instead: ${titleOf(first)}.`);
    chips.replaceChildren(...beside.map(chipOf));
    list.replaceChildren(element("option", { value: "" }, "Add a pipeline…"), ...rest.map(optionOf));
    list.hidden = add.hidden = !rest.length;
    add.disabled = true;
  }
  // Arrow keys and typing change a closed list's value, so only the button adds.
  list.onchange = () => (add.disabled = !list.value);
  add.onclick = () => change([...overlay.beside, list.value]);
  return update;
}

const followers = [
  ...all(".picker[data-why-not]").map(followingPicker),
  ...all(".overlay").map(followingOverlay),
];
function follow() {
  for (const update of followers) update();
  drawInView();
}
pipelineList?.addEventListener("change", follow);

const ownLists = all(".picker > label > select");
const labelOf = (list) => list.closest(".picker").dataset.label;
const offers = (list, name) => [...list.options].some((option) => option.value === name);
function pick(label, name) {
  for (const list of ownLists.filter((each) => labelOf(each) === label && offers(each, name))) {
    list.value = name;
    showOption(list.closest(".picker"), name);
  }
}
for (const list of ownLists) list.onchange = () => pick(labelOf(list), list.value);
