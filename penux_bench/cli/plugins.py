"""`plugins`."""

import click

WIDTH_FOR_WHOLE_NAMES = 72


@click.command()
def plugins() -> None:
    """List what is registered, and from which package."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from penux_bench.cli.audit_view import plain
    from penux_bench.plugin_api.registry import discover, kind_name
    from penux_bench.plugin_api.specs import HOOKS

    registry, console = discover(), Console()
    roomy = console.width >= WIDTH_FOR_WHOLE_NAMES
    whole = [Column(name, no_wrap=roomy, overflow="fold") for name in ("Kind", "Name", "Package")]
    table = Table(*whole, Column("About", overflow="fold"), box=box.SIMPLE_HEAD, pad_edge=False)
    for kind in HOOKS:
        for entry in (e for (its_kind, _), e in registry.entries.items() if its_kind is kind):
            cells = (
                kind_name(kind),
                entry.plugin.name,
                entry.package,
                entry.plugin.about,
            )
            table.add_row(*map(plain, cells))
    console.print(table)
    for source, reason in registry.broken.items():
        console.print(plain(f"{source} failed to load: {reason}"), soft_wrap=True)
