"""`serve`."""

from contextlib import suppress

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--pipeline", metavar="NAME", help="Default: the recommended one.")
@click.option("--port", type=click.IntRange(1, 65535), default=8501, help="Default: 8501.")
@click.option(
    "--min-predictors",
    type=click.IntRange(1),
    default=5,
    metavar="N",
    help="How many predictors must be filled in. Default: 5.",
)
@click.option("--mapping", metavar="TOML", help="Its [limits] say which values are possible.")
def serve(
    folder: str, pipeline: str | None, port: int, min_predictors: int, mapping: str | None
) -> None:
    """Start a risk calculator for a run or an export, on this computer only."""
    from penux_bench.api.serving import calculator_server

    server = calculator_server(folder, pipeline, port, min_predictors, mapping)
    with server, suppress(KeyboardInterrupt):
        click.echo(f"Calculator: {server.address}\nPress Ctrl+C to stop.")
        server.serve_forever()
