"""`init`."""

import shlex
import tomllib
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
    text = protocols[name].read_text("utf-8")
    try:
        with target.open("x", encoding="utf-8") as copy:
            copy.write(text)
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror}. Choose another --out."
        ) from None
    command = f"  penux-bench run {shlex.quote(str(target))}"
    if "data" not in tomllib.loads(text):
        click.echo(f"Wrote {target}. It comes with no cohort, so you must pass --data.")
    else:
        click.echo(f"Wrote {target}. To try it on its stand-in cohort:\n{command}")
    click.echo("For your own cohort, change any other columns that the file names, then:")
    click.echo(f"{command} --data COHORT.csv --outcome COLUMN --positive VALUE")
