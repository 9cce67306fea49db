"""`init`."""

import shlex
from pathlib import Path

import click

from penux_bench.errors import InputError, suggestion

PACKAGE = Path(__file__).parents[1]
# The wheel carries a copy of the repository's folder.
FOLDERS = (PACKAGE / "protocols", PACKAGE.parent / "benchmarks" / "protocols")


@click.command()
@click.argument("name", required=False)
@click.option("--out", metavar="FILE", help="Default: NAME.toml in this folder.")
def init(name: str | None, out: str | None) -> None:
    """Write out a published protocol as an experiment TOML to edit. With no NAME, list them."""
    protocols = {file.stem: file for folder in FOLDERS for file in sorted(folder.glob("*.toml"))}
    if name is None:
        for known, file in protocols.items():
            click.echo(f"{known:22}{file.read_text('utf-8').splitlines()[0].lstrip('# ')}")
        return
    if name not in protocols:
        raise InputError(
            f"No protocol is called {name!r}.{suggestion(name, protocols)} "
            f"Protocols: {', '.join(protocols)}."
        )
    target = Path(out or f"{name}.toml").expanduser()
    if target.suffix.lower() != ".toml":
        raise InputError(f"An experiment file's name ends in .toml, which {target} does not.")
    try:
        with target.open("xb") as copy:
            copy.write(protocols[name].read_bytes())
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror}. Choose another --out."
        ) from None
    click.echo(f"Wrote {target}. Put your own column names in it, then:")
    click.echo(f"  penux-bench run {shlex.quote(str(target))} --data YOUR_COHORT.csv")
