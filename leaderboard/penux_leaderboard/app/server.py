"""Start the calculator, on loopback only."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel

from penux_bench.apply.intake.mapping import Mapping, read_mapping
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.prediction import Predictor
from penux_bench.errors import InputError
from penux_bench.results.run import Run

LOOPBACK = "127.0.0.1"
# As flags, these win over the user's Streamlit configuration and environment.
OPTIONS = {
    "server.address": LOOPBACK,
    "server.headless": "true",
    "server.enableCORS": "true",
    "server.enableXsrfProtection": "true",
    "server.enableStaticServing": "false",
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "type",
    "client.showErrorLinks": "false",
    "theme.base": "light",
    "theme.primaryColor": "#0072B2",
}


class Served(BaseModel):
    folder: Path
    pipeline: str | None
    fewest: int
    mapping: Path | None


@cache
def opened(settings: str) -> Predictor:
    served = Served.model_validate_json(settings)
    locked = Locked.of(Run(served.folder))
    # The form is in development's names and units, so only the limits apply.
    limits = read_mapping(served.mapping, locked.recipe).limits
    return Predictor(locked, locked.named(served.pipeline), Mapping(limits=limits))


def start(folder: str, pipeline: str | None, port: int, fewest: int, mapping: str | None) -> None:
    if find_spec("streamlit") is None:
        raise InputError('The calculator needs an extra: pip install ".[app]" in the checkout.')
    given = {"folder": folder, "pipeline": pipeline, "fewest": fewest, "mapping": mapping}
    settings = Served.model_validate(given).model_dump_json()
    if (locked := opened(settings).locked).reads_images([opened(settings).name]):
        plain = [name for name in locked.recipe.members if not locked.reads_images([name])]
        raise InputError(
            f"{pipeline} reads images, and the calculator takes none. Use predict"
            + (f", or --pipeline {plain[0]}." if plain else ".")
        )
    if not opened(settings).used:
        raise InputError(f"{pipeline} uses no predictor: it gives everyone the same risk.")
    from streamlit import net_util
    from streamlit.web import cli

    # Faced with a foreign origin, Streamlit would ask a web service for this machine's address.
    net_util.get_external_ip = net_util.get_internal_ip = cache(lambda: LOOPBACK)
    flags = [f"--{name}={value}" for name, value in (OPTIONS | {"server.port": port}).items()]
    hosts = [f"--server.allowedHosts={host}" for host in (LOOPBACK, "localhost")]
    script = str(Path(__file__).with_name("calculator.py"))
    cli.main(["run", script, *flags, *hosts, "--", settings], standalone_mode=False)
