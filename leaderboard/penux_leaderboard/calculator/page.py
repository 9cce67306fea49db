"""The calculator as one HTML file. It may reach nothing but, if it is served, its own server."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from penux_bench.apply.export.document import Description, Document
from penux_leaderboard.calculator.form import Form, form_of
from penux_leaderboard.calculator.scorecard import scorecard_of
from penux_leaderboard.rendering import asset, permit, script_json, template_named, writable
from penux_leaderboard.wording import count

POLICY = (
    "default-src 'none'; script-src {script}; connect-src {server}; style-src {style}; "
    "img-src data:; base-uri 'none'; form-action 'none'"
)


@dataclass(frozen=True)
class Backing:
    """What the page needs to know of the Python behind it."""

    stamp: str
    """It stands for the model, so that a page left open cannot question another one."""
    fewest: int
    gives_ranges: bool
    notes: Iterable[str]


def calculator_page(document: Document | Mapping[str, Any]) -> str:
    """`document` is the content of an export's model.json. The page needs no network."""
    model = Document.model_validate(document)
    arithmetic = model.model_dump(mode="json", exclude={"study"})
    facts = {
        "fewest": min(len(model.inputs), 1),
        "model": arithmetic,
        "scorecard": scorecard_of(model),
    }
    return _page(form_of(model, model.most_unknown), None, facts)


def served_page(model: Description, backing: Backing) -> str:
    facts = {"fewest": backing.fewest, "stamp": backing.stamp, "scorecard": scorecard_of(model)}
    return _page(form_of(model, float("inf"), backing.notes), backing, facts)


def _page(form: Form, backing: Backing | None, facts: dict[str, Any]) -> str:
    names = ("wording", "reading", *(["served"] if backing else ["model", "offline"]), "page")
    script = "\n".join(asset(f"calculator/{name}.js") for name in names)
    style, server = asset("calculator/calculator.css"), "'self'" if backing else "'none'"
    page = template_named("calculator.html").render(
        form=form,
        gives_ranges=bool(backing and backing.gives_ranges),
        count=count,
        policy=POLICY.format(script=permit(script), style=permit(style), server=server),
        style=Markup(style),
        script=Markup(script),
        data=Markup(script_json({"form": form.for_scripts(), **facts})),
    )
    return writable(page)
