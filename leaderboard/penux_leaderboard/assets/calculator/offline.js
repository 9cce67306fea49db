// The answer from the export that is inside the page: see "Unknown values" in docs/export.md.

const LEAST_CORRECTED = 1e-9;

// Of the inputs `among`, those whose gaps the model cannot read. Also whether they are few.
function unknownOf(rule, row, among) {
  const gaps = among.filter((at) => Number.isNaN(row[at]));
  const learned = gaps.filter((at) => rule.rarity[at] !== null);
  const areFew = (strange) => strange.length <= Math.min(rule.few, among.length - gaps.length);
  const strange = gaps.filter((at) => rule.rarity[at] === null);
  const isPanel = (panel) => panel.length === learned.length && panel.every((at) => learned.includes(at));
  const isUsual = sum(learned.map((at) => rule.rarity[at])) <= rule.most || rule.panels.some(isPanel);
  const unknown = isUsual && areFew(strange) ? strange : gaps;
  return { unknown, areFew: areFew(unknown) };
}

function answerer(model) {
  const { inputs, gaps, gaps_beside_ticks, most_unknown } = model;
  const [riskOf, every] = [riskFunction(model), inputs.map((_, at) => at)];
  const used = every.filter((at) => !inputs[at].fills_only);
  const boxes = every.filter((at) => inputs[at].tick_box);
  const others = used.filter((at) => !inputs[at].tick_box);

  return ({ values }, _, show) => {
    const row = inputs.map(({ name }) => values.get(name) ?? NaN);
    const blanks = boxes.filter((at) => Number.isNaN(row[at]));
    const has_unticked = blanks.length > 0 && unknownOf(gaps_beside_ticks, row, others).areFew;
    if (has_unticked) for (const at of blanks) row[at] = 0;
    const { unknown } = unknownOf(gaps, row, used);
    if (!unknown.length) return show({ risk: riskOf(row), has_unticked });
    if (sum(unknown.map((at) => inputs[at].importance)) > most_unknown) {
      return show({ needed: unknown.map((at) => inputs[at].name) });
    }
    const risks = inputs[unknown[0]].stand_ins.map((_, turn) => {
      for (const at of unknown) row[at] = inputs[at].stand_ins[turn] ?? NaN;
      return riskOf(row);
    });
    const [shift, slope] = [0, 1].map((part) => sum(unknown.map((at) => inputs[at].correction[part])));
    const mean = clip(sum(risks) / risks.length, LEAST_CORRECTED, 1 - LEAST_CORRECTED);
    const before = Math.log(mean / (1 - mean));
    show({ risk: sigmoid(before + shift + slope * before), has_unticked, completed_by: "stand-ins" });
  };
}
