// The arithmetic of an export, as docs/export.md gives it. A row has a number for each input, and
// NaN for a gap.

const LARGEST = 1e30;
const LEAST_BLENDED = 1e-6;
const LEAF = -1;
const GAP = -1;

const clip = (value, low, high) => Math.min(Math.max(value, low), high);
const sigmoid = (logOdds) => 1 / (1 + Math.exp(-logOdds));
const ACTIVATIONS = {
  identity: (value) => value,
  relu: (value) => Math.max(value, 0),
  tanh: Math.tanh,
  logistic: sigmoid,
};

function dot(weights, values) {
  let total = 0;
  for (let at = 0; at < weights.length; at++) total += weights[at] * values[at];
  return total;
}

function filled({ inputs, start, rounds, low, high, steps }, row) {
  const isGap = inputs.map((input) => Number.isNaN(row[input]));
  const held = (value, place) => clip(value, low[place], high[place]);
  const values = inputs.map((input, place) => (isGap[place] ? start[place] : row[input]));
  const copy = rounds ? values.map(held) : values;
  const needed = steps.filter((step) => isGap[step.place]);
  for (let round = 0; round < rounds; round++) {
    for (const { place, intercept, places, weights } of needed) {
      copy[place] = held(intercept + dot(weights, places.map((at) => copy[at])), place);
    }
  }
  const whole = [...row];
  inputs.forEach((input, place) => {
    if (isGap[place]) whole[input] = copy[place];
  });
  return whole;
}

function rescaled(value, { centre, spread, asinh }) {
  const shifted = (value - centre) / spread;
  return asinh ? Math.asinh(shifted) : shifted;
}

// The models were fitted on 32-bit numbers, and a value at a cut point must round as it did then.
function designOf({ filling, columns }, row) {
  const whole = filled(filling, row);
  return Float32Array.from(columns, ({ kind, input, shifts, ones, zeros, other }) => {
    if (kind === "number") return clip(shifts.reduce(rescaled, whole[input]), -LARGEST, LARGEST);
    const isGap = Number.isNaN(row[input]);
    if (kind === "gap") return Number(isGap);
    const code = isGap ? GAP : row[input];
    return ones.includes(code) ? 1 : zeros.includes(code) ? 0 : other;
  });
}

function curveAt({ column, breaks, coefficients }, design) {
  const x = design[column];
  const stretch = breaks.filter((edge) => edge <= x).length;
  return coefficients[stretch].reduceRight((value, coefficient) => value * x + coefficient);
}

function throughLayer(values, { weights, biases, activation }) {
  const totals = Float64Array.from(biases);
  weights.forEach((row, from) => {
    for (let unit = 0; unit < row.length; unit++) totals[unit] += values[from] * row[unit];
  });
  return totals.map(ACTIVATIONS[activation]);
}

function decoded(base64, Numbers) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Numbers(bytes.buffer);
}

// Gives the function that adds up the trees.
function forestOf(trees) {
  const [column, number] = [decoded(trees.columns, Int16Array), decoded(trees.numbers, Float32Array)];
  // The node after each branch: for a left branch its right one, and for a tree the next tree.
  const after = new Int32Array(column.length);
  for (let node = column.length - 1; node >= 0; node--) {
    after[node] = column[node] === LEAF ? node + 1 : after[after[node + 1]];
  }
  return (design) => {
    let total = 0;
    for (let root = 0; root < column.length; root = after[root]) {
      let node = root;
      while (column[node] !== LEAF) node = design[column[node]] <= number[node] ? node + 1 : after[node + 1];
      total += number[node];
    }
    return total;
  };
}

function calibrated(output, line) {
  if (!line) return output;
  const { smoothing, slope, intercept, tail } = line;
  const score = smoothing === null ? output : Math.log(output + smoothing) - Math.log(1 - output + smoothing);
  const logOdds = slope * score + intercept;
  const body = tail === null ? logOdds : clip(logOdds, -tail, tail);
  return sigmoid(body + Math.asinh(Math.asinh(logOdds - body)));
}

function memberRisk(member) {
  const { scale, intercept, weights, curves, layers, trees } = member.formula;
  const forest = trees ? forestOf(trees) : () => 0;
  return (row) => {
    const design = designOf(member, row);
    let total = intercept + dot(weights, design) + forest(design);
    for (const curve of curves) total += curveAt(curve, design);
    if (layers.length) total += layers.reduce(throughLayer, design)[0];
    const output = { "log-odds": sigmoid(total), probability: clip(total, 0, 1), score: total }[scale];
    return calibrated(output, member.calibration);
  };
}

// Gives the function from a row to its risk.
function riskFunction({ members, blend }) {
  const risks = members.map(memberRisk);
  if (!blend) return risks[0];
  const mean = (row, onScale) => sum(risks.map((risk, at) => members[at].share * onScale(risk(row))));
  const logOdds = (risk) => {
    const bounded = clip(risk, LEAST_BLENDED, 1 - LEAST_BLENDED);
    return Math.log(bounded / (1 - bounded));
  };
  return (row) => {
    const blended = blend.scale === "risk" ? clip(mean(row, Number), 0, 1) : sigmoid(mean(row, logOdds));
    return calibrated(blended, blend.calibration);
  };
}
