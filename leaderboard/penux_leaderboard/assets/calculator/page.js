// The fields and the result. Every change starts by clearing the result, so that a risk is only
// ever on show beside the values that it is for.

const MOST_NAMED = 3;
const ANNOUNCE_AFTER_MS = 700;
const TOO_FEW = "Fill in more predictors to see the risk.";
const COMPLETIONS = {
  "similar patients": "The empty predictors take the values of similar patients in the study. The risk is the mean over those, and is less accurate than the model’s published figures.",
  "stand-ins": "The empty predictors take values from across the study, and the mean risk is adjusted for how they tend to go with the others. Fill them in for the model’s own risk.",
};

const { form, fewest, stamp, model, scorecard } = JSON.parse(byId("payload").textContent);
const boxes = [...document.querySelectorAll(".field")];
const inputs = boxes.map((box) => box.querySelector("input, select"));
const places = form.fields.map((_, at) => at);
const predictors = places.filter((at) => form.fields[at].is_predictor);
const fold = byId("fold");
const answer = answerer(model);
let turn = 0;
let announcement;

function write(place, text = "") {
  if (place.textContent !== text) place.textContent = text;
}

function mark(at, { state = "", said, placeholder = "" }) {
  boxes[at].dataset.state = state;
  inputs[at].ariaInvalid = state === "refused";
  inputs[at].placeholder = placeholder;
  write(boxes[at].querySelector(".said"), said?.trim());
  write(boxes[at].querySelector(".points"));
}

function goTo(at) {
  if (fold?.contains(boxes[at])) fold.open = true;
  boxes[at].hidden = false;
  boxes[at].scrollIntoView({ block: "center" });
  inputs[at].focus({ preventScroll: true });
}

function pointTo(opening, chosen) {
  const links = chosen.slice(0, MOST_NAMED).flatMap((at) => [
    ", ",
    element("button", { type: "button", onclick: () => goTo(at) }, form.fields[at].label),
  ]);
  const more = chosen.length > MOST_NAMED ? ` and ${chosen.length - MOST_NAMED} more` : "";
  if (chosen.length) byId("attention").replaceChildren(`${opening} `, ...links.slice(1), more);
}

// A screen reader hears the field's own message and the result once typing pauses.
function announce() {
  clearTimeout(announcement);
  announcement = setTimeout(() => {
    const own = document.activeElement.closest(".field")?.querySelector(".said");
    const parts = [own, ...["risk", "total", "verdict", "basis", "attention"].map(byId)];
    write(byId("announced"), parts.map((part) => part?.textContent).filter(Boolean).join(" "));
  }, ANNOUNCE_AFTER_MS);
}

function showRisk(risk) {
  const isAlert = risk >= form.threshold;
  const among = risk >= 0.01 && risk <= 0.99 ? 100 : 1000;
  const expected = Math.round(among * risk);
  Object.assign(byId("result").dataset, { alert: isAlert, risk });
  write(byId("risk"), percent(risk, form.threshold));
  const side = isAlert ? "Alert: at or above" : "No alert: below";
  write(byId("verdict"), `${side} the threshold of ${percent(form.threshold, risk)}.`);
  return (
    `Of ${among.toLocaleString("en")} patients like this one, ` +
    `${expected ? `about ${expected.toLocaleString("en")}` : "fewer than 1"} would have the outcome. ` +
    `In the study, ${percent(form.event_rate)} did.`
  );
}

function remarksOn({ completed_by, has_unticked }, empty) {
  return [
    empty && (COMPLETIONS[completed_by] ?? "What is left empty is read as the same gaps were in the study."),
    has_unticked && "A tick box that is left empty counts as no, as it did in the study.",
  ].filter(Boolean);
}

// Null where the card does not say. The model compares a value with a cut in 32 bits.
function pointsFor({ levels, breaks, bands, empty }, value) {
  if (value === undefined) return empty;
  const band = breaks.filter((cut) => Math.fround(cut) <= Math.fround(value)).length;
  return new Map(levels).get(value) ?? bands[band] ?? null;
}

// An empty field has points too, once it is known to be a gap that the model reads.
function showPoints({ values }, isWhole) {
  const each = scorecard.map(([name, item]) => {
    const points = isWhole || values.has(name) ? pointsFor(item, values.get(name)) : null;
    const box = boxes[form.fields.findIndex((field) => field.name === name)];
    if (points !== null) write(box.querySelector(".points"), counted(points, "point"));
    return points;
  });
  if (isWhole && !each.includes(null)) write(byId("total"), counted(sum(each), "point"));
}

function show(found, patient) {
  const { risk, error = TOO_FEW, needed = [], completed_by } = found;
  if (scorecard) showPoints(patient, risk !== undefined && !completed_by);
  if (risk === undefined) {
    write(byId("verdict"), error);
    const names = new Set(needed);
    pointTo("Next:", predictors.filter((at) => names.has(form.fields[at].name)));
  } else {
    const empty = predictors.length - patient.size;
    const basis = `${completed_by ? "Approximate: " : ""}${empty} of ${counted(predictors.length, "predictor")} left empty.`;
    if (empty) write(byId("basis"), basis);
    byId("remarks").replaceChildren(...[showRisk(risk), ...remarksOn(found, empty)].map(paragraph));
  }
  announce();
}

function patientOf(readings) {
  const [values, shown] = [new Map(), new Map()];
  form.fields.forEach((field, at) => {
    const { value, shown: label } = readings[at];
    if (value === undefined || field.name === null) return;
    values.set(field.name, value);
    shown.set(field.name, `${field.label}: ${label ?? withUnit(field, value)}`);
  });
  const size = predictors.filter((at) => readings[at].value !== undefined).length;
  return { values, shown, size };
}

function summariseFold(readings) {
  const inside = places.slice(form.unfolded);
  const counts = [
    [inside.filter((at) => inputs[at].value.trim()).length, "filled in"],
    ...["refused", "flagged"].map((state) => [inside.filter((at) => readings[at].state === state).length, state]),
  ];
  write(byId("fold-state"), counts.map(([count, what]) => (count ? `, ${count} ${what}` : "")).join(""));
}

function update() {
  const mine = ++turn;
  for (const id of ["risk", "total", "basis", "attention", "announced", "remarks", "range", "reasons"]) {
    byId(id)?.replaceChildren();
  }
  delete byId("result").dataset.alert;
  delete byId("result").dataset.risk;
  write(byId("verdict"), "Working…");

  const readings = readAll(form, inputs.map((input) => input.value));
  readings.forEach((reading, at) => mark(at, reading));
  if (fold) summariseFold(readings);
  const inState = (state) => places.filter((at) => readings[at].state === state);
  const patient = patientOf(readings);
  const shown = (found) => show(found, patient);
  if (inState("refused").length) {
    pointTo("Refused:", inState("refused"));
    return shown({ error: "No risk is shown while a value is refused." });
  }
  pointTo("Check:", inState("flagged"));
  const { size } = patient;
  if (size >= fewest) return answer(patient, () => mine === turn, shown);
  const counting = `Fill in any ${counted(fewest, "predictor")} to see the risk (${size} so far).`;
  shown({ error: fewest > 1 ? counting : "Fill in the predictors to see the risk." });
}

function filter() {
  const wanted = byId("find").value.trim().toLowerCase();
  for (const at of places.slice(form.unfolded)) {
    const { name, label } = form.fields[at];
    // What is filled in counts towards the risk, so it stays in view.
    boxes[at].hidden = !inputs[at].value && !`${label} ${name}`.toLowerCase().includes(wanted);
  }
}

function empty() {
  for (const input of inputs) input.value = "";
  if (fold) {
    byId("find").value = "";
    filter();
  }
  update();
}

for (const at of places) {
  inputs[at].addEventListener("input", () => {
    update();
    if (boxes[at].dataset.state) boxes[at].scrollIntoView({ block: "nearest" });
  });
  inputs[at].addEventListener("keydown", ({ key, isComposing, target }) => {
    if (key !== "Enter" || isComposing || target.options) return;
    const next = places.find((other) => other > at && !boxes[other].hidden);
    if (next !== undefined) goTo(next);
  });
}
byId("wants-range")?.addEventListener("input", update);
byId("find")?.addEventListener("input", filter);
byId("new-patient").addEventListener("click", () => {
  empty();
  if (inputs.length) goTo(0);
});
// Back and Forward must not bring a patient back.
addEventListener("pagehide", empty);
addEventListener("pageshow", update);
update();
