// Questions for Python, when `serve` is behind the page.

const UNREACHABLE = "The calculator’s server does not answer. Start penux-bench serve again, and reload this page.";

// Each kind of question has one request in flight, and the newest waits for it. The others are
// dropped, as their patient has changed.
function asker(kind) {
  let last = Promise.resolve();
  const send = async (values) => {
    try {
      const body = JSON.stringify({ stamp, values: Object.fromEntries(values) });
      const headers = { "Content-Type": "application/json" };
      return await (await fetch(kind, { method: "POST", headers, body })).json();
    } catch {
      return { error: UNREACHABLE };
    }
  };
  return (values, isCurrent) => (last = last.then(() => isCurrent() && send(values)));
}

const [askRisk, askReasons, askRange] = ["risk", "reasons", "range"].map(asker);
const MOST_REASONS = 10;
const SCALE_ENDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const TYPING_PAUSE_MS = 400;

function span(className, from, to = from) {
  const made = element("span", { className });
  made.style.left = `${100 * Math.min(from, to)}%`;
  if (to !== from) made.style.width = `${100 * Math.abs(to - from)}%`;
  return made;
}

const track = (...spans) => element("div", { className: "track", ariaHidden: "true" }, ...spans);

function rangeView({ ends, is_partial }, risk) {
  const [p10, p25, p75, p90] = ends;
  const top = SCALE_ENDS.find((end) => end > Math.max(p90, risk, form.threshold)) ?? 1;
  const between = (low, high) => `${percent(low)} to ${percent(high)}`;
  return [
    paragraph(
      "Had the model been developed on other patients like these, the risk would be " +
        `${between(p25, p75)} half of the time, and ${between(p10, p90)} eight times in ten.` +
        (is_partial ? " That includes what the empty predictors may be." : ""),
    ),
    track(
      span("wide", p10 / top, p90 / top),
      span("", p25 / top, p75 / top),
      span("threshold", form.threshold / top),
      span("mark", risk / top),
    ),
    paragraph(`From 0% to ${plain(100 * top)}%. The solid line is this risk, and the dotted one the threshold.`),
  ];
}

function reasonsView({ contributions, baseline, is_partial }, shown) {
  const all = contributions.sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const given = all.filter(([name]) => shown.has(name));
  const steps = given.slice(0, MOST_REASONS).map(([name, step]) => [shown.get(name), step]);
  const rests = [
    [given.slice(MOST_REASONS), (count) => counted(count, "other")],
    [all.filter(([name, step]) => step && !shown.has(name)), (count) => `${count} left empty`],
  ];
  for (const [rest, label] of rests) {
    if (rest.length) steps.push([label(rest.length), rest.reduce((sum, [, step]) => sum + step, 0)]);
  }
  const widest = Math.max(...steps.map(([, step]) => Math.abs(step))) || 1;
  const rows = steps.map(([label, step]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, label),
      element("td", {}, track(span(step > 0 ? "raises" : "", 0.5, 0.5 + step / widest / 2))),
      element("td", {}, `${step < 0 ? "−" : "+"}${Math.abs(step).toFixed(2)}`),
    ),
  );
  return [
    element("h3", {}, "What moves the risk"),
    element("table", {}, element("tbody", {}, ...rows)),
    paragraph(
      `Plus raises the risk from a baseline of ${percent(baseline)}, and minus lowers it. ` +
        (is_partial ? "The baseline allows for the likely values of the empty predictors. " : "") +
        "These are SHAP contributions in log-odds: they describe the model, not causes.",
    ),
  ];
}

// `show` draws the risk. Whatever arrives after the fields have changed is dropped.
async function askPython(patient, isCurrent, show) {
  const found = await askRisk(patient.values, isCurrent);
  if (!isCurrent()) return;
  show(found);
  if (found.risk === undefined) return;
  const fill = async (id, ask, view) => {
    const reply = await ask(patient.values, isCurrent);
    if (isCurrent()) byId(id).replaceChildren(...(reply.error ? [paragraph(reply.error)] : view(reply)));
  };
  // These are slow, and would hold up the risk for the next keystroke.
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  if (!isCurrent()) return;
  fill("reasons", askReasons, (reply) => reasonsView(reply, patient.shown));
  if (byId("wants-range")?.checked) {
    byId("range").replaceChildren(paragraph("Refitting the model. The first range takes longest…"));
    fill("range", askRange, (reply) => rangeView(reply, found.risk));
  }
}

const answerer = () => askPython;
