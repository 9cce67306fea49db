"""The equations of a run's locked models, as a table that its page is drawn from."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from penux_bench.apply.export.document import Member
from penux_bench.apply.export.equations import equation_of, is_printable
from penux_bench.apply.export.inputs import described_input
from penux_bench.apply.locked.models import Locked
from penux_bench.execute.stages import Fitted
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.pipeline import PlainModel
from penux_bench.plan.plan import Plan
from penux_bench.stats.ranking import best_first

# A longer formula is a forest or a network, and is not worth reading to find that out.
MOST_BYTES = 500_000


def equation_tables(path: Path, plan: Plan, fitted: Fitted) -> dict[str, pd.DataFrame]:
    """The reference comes first. No pickle is opened: the workers wrote the models down."""
    models = {}
    for name in best_first({name: fitted.standings[name] for name in fitted.locked}):
        written = fitted.locked[name].formula.tobytes()
        if 0 < len(written) <= MOST_BYTES:
            models[name] = PlainModel.model_validate_json(written)
    models = {name: model for name, model in models.items() if is_printable(model)}
    if not models:
        return {}
    locked, rows = Locked(path, registry=plan.registry), []
    read = sorted({at for model in models.values() for at in model.inputs})
    inputs = [described_input(locked, at, None, set()) for at in read]
    places, gaps = {at: place for place, at in enumerate(read)}, locked.gap_rule(read)
    for name in sorted(models, key=lambda name: name != plan.default_reference):
        decision, model = locked.recipe.decisions[name], locked.recipe.members[name].model
        with suppress(NoFormula):
            member = Member.of(models[name].renumbered(places), name, model, decision.members[name])
            rows.append(
                (name, equation_of(member, inputs, gaps, decision.threshold).model_dump_json())
            )
    return {"equations": pd.DataFrame(rows, columns=["pipeline", "equation"])} if rows else {}
