"""The subgroups as text."""

from collections.abc import Iterator

from xarframe.plugin import GridColumn, Result, grid_lines, printable
from xarframe_subgroups.wording import amount_text, chance_text

_ROWS = 20


def draw_subgroups(result: Result, most: int | None) -> Iterator[str]:
    if "search" not in result.tables:
        return
    (search,), table = result.tables["search"].to_pylist(), result.tables["subgroups"]
    kind, rows = search["type"], table.slice(0, most or _ROWS).to_pylist()
    noun = "share" if kind == "share" else "mean"
    yield ""
    median = "" if kind == "share" else f", and its median {amount_text(search['median'], kind)}"
    yield f"Overall, the {noun} of {printable(search['target'])} is {amount_text(search['mean'], kind)}{median}."
    if rows:
        columns = {
            "#": [str(number) for number in range(1, len(rows) + 1)],
            "subgroup": [printable(", ".join(row["conditions"])) for row in rows],
            "count": [f"{row['count']:,}" for row in rows],
            noun: [amount_text(row["mean"], kind) for row in rows],
            "median": [amount_text(row["median"], kind) for row in rows if kind != "share"],
            "p_value": [chance_text(row["p_value"]) for row in rows],
        }
        yield ""
        yield from grid_lines([GridColumn(*pair, pair[0] != "subgroup") for pair in columns.items() if pair[1]], None)
    if len(rows) < len(table):
        yield f"The best {len(rows):,}, of {len(table):,}. --rows N shows more; -o FILE saves all."
    yield ""
    if search["is_exact"]:
        yield "The search was exact: it rated every conjunction."
    else:
        yield "The search was not exact: it extended the most promising conjunctions, so a better one may exist."
