// From what is typed to a value. A reading has a `value` only if it may be scored, and says
// whatever the person who typed it could not have foreseen.

const NUMBER = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const LIKE_THOUSANDS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const FULL_WIDTH = /[！-～]/g;
const BMI_TOLERANCE = 0.05;

const refused = (said) => ({ state: "refused", said });
const within = ([low, high], value) => (low ?? -Infinity) <= value && value <= (high ?? Infinity);
const withUnit = (field, value) => `${plain(value)} ${field.unit}`.trim();

function readNumber(field, typed) {
  // Normalising all of it would turn 10² into 102.
  const text = typed.trim().replace(FULL_WIDTH, (wide) => wide.normalize("NFKC")).replace("−", "-");
  if (!text) return {};
  const value = Number(text.replace(",", "."));
  if (!NUMBER.test(text) || !Number.isFinite(value)) {
    return refused("Not one clear number. Type it alone, with no unit, range, < or >.");
  }
  const thousands = LIKE_THOUSANDS.test(text) ? Number(text.replace(/[.,]/, "")) : NaN;
  const hasComma = text.includes(",");
  if (hasComma && thousands) {
    return refused(`This could mean ${plain(thousands)} or ${plain(value)}. Type one of them.`);
  }
  if (field.missing_codes.includes(value)) {
    return { state: "flagged", said: `${plain(value)} is the study’s code for a missing value, so it counts as empty.` };
  }
  const reading = judged(field, value);
  if (field.seen && within(field.seen, thousands)) {
    const doubt = `Read as ${plain(value)}, not as ${plain(thousands)}.`;
    return { state: "flagged", ...reading, said: `${doubt} ${reading.said ?? ""}` };
  }
  return hasComma ? { ...reading, said: `Read as ${plain(value)}. ${reading.said ?? ""}` } : reading;
}

function judged(field, value) {
  if (!within(field.possible, value)) {
    const [least, most] = field.possible;
    if (least === 0 && value < 0) return refused("Cannot be negative.");
    const end = value < (least ?? -Infinity) ? `below ${withUnit(field, least)}` : `above ${withUnit(field, most)}`;
    return refused(`Cannot be ${end}. Check the value and its unit.`);
  }
  if (!field.seen || within(field.seen, value)) return { value };
  const [low, high] = field.seen;
  const range = `${plain(low)} to ${withUnit(field, high)}`;
  return { value, state: "flagged", said: `Outside the study’s usual range (${range}), so the risk is less sure. Check the unit.` };
}

function read(field, typed) {
  if (!field.options.length) return readNumber(field, typed);
  return typed ? { value: field.options[typed].value, shown: field.options[typed].label } : {};
}

// Height and weight stand in for a BMI only while its own field is empty.
function bodyMass({ bmi, height, weight, factor }, fields, readings) {
  const worked = Number(((factor * readings[weight].value) / readings[height].value ** 2).toFixed(2));
  const typed = readings[bmi];
  if (!Number.isFinite(worked)) return typed;
  if (typed.value === undefined && !typed.state) {
    const reading = judged(fields[bmi], worked);
    const said = `${plain(worked)}, from height and weight. ${reading.said ?? ""}`;
    return { ...reading, said, placeholder: plain(worked) };
  }
  if (!(Math.abs(worked / typed.value - 1) > BMI_TOLERANCE)) return typed;
  const said = `Height and weight give ${plain(worked)}, but your ${plain(typed.value)} is used. ${typed.said ?? ""}`;
  return { ...typed, state: "flagged", said };
}

function readAll(form, texts) {
  const readings = form.fields.map((field, at) => read(field, texts[at]));
  if (form.body) readings[form.body.bmi] = bodyMass(form.body, form.fields, readings);
  return readings;
}
