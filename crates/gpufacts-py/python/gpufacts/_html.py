"""Tables for notebooks."""

from collections.abc import Iterable
from html import escape

from ._native import Gpu, Machine, properties

COLUMNS = ("name", "vendor", "arch.target", "memory.total", "memory.free", "pci.address", "status")
UNKNOWN = "-"


def _table(head: Iterable[str], rows: Iterable[Iterable[str | None]]) -> str:
    def row(tag: str, cells: Iterable[str | None]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell or UNKNOWN)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    # The classes keep MathJax from reading dollar signs.
    start = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{start}<thead>{row('th', head)}</thead><tbody>{body}</tbody></table>"


def machine(machine: Machine) -> str:
    gpus = (each for gpu in machine for each in (gpu, *gpu.partitions))
    rows = ((gpu.label, *(gpu.explain(name).text for name in COLUMNS)) for gpu in gpus)
    return _table(("GPU", *COLUMNS), rows)


def gpu(gpu: Gpu) -> str:
    facts = (gpu.explain(row.name) for row in properties())
    rows = ((fact.name, fact.text, fact.source) for fact in facts if fact.text)
    return _table(("property", "value", "source"), rows)
