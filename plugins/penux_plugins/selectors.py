from penux_bench import Selector, hookimpl


@hookimpl
def register_selectors() -> list[Selector]:
    return []
