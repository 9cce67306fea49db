// A scorecard's points, by the name of each input.
function pointsOf({ inputs, member }, values) {
  const row = inputs.map(({ name, tick_box }) => values.get(name) ?? (tick_box ? 0 : NaN));
  const [design, points] = [designOf(member, row), new Map()];
  for (const curve of member.formula.curves) {
    const { name } = inputs[member.columns[curve.column].input];
    points.set(name, (points.get(name) ?? 0) + Math.round(curveAt(curve, design) / member.formula.point));
  }
  return points;
}
