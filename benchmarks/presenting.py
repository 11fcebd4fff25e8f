"""The measured rows as Markdown tables and as a chart."""

import json
from statistics import geometric_mean
from typing import NamedTuple

from matplotlib.figure import Figure

from goals import GOALS, Goal
from harness import Cost, Row, duration


class Outcome(NamedTuple):
    goal: Goal
    method: str
    rows: list[Row]

    def figure(self, row):
        return row.ours.seconds / row.theirs.seconds if self.goal.is_cost else row.theirs.seconds / row.ours.seconds

    def figures(self):
        return [self.figure(row) for row in self.rows if row.theirs]

    def is_met(self):
        goal, figures = self.goal, self.figures()
        if goal.is_cost:
            return max(figures) <= goal.each
        return min(figures) >= (goal.each or 0) and geometric_mean(figures) >= (goal.mean or 0)


def load_outcome(goal, folder):
    saved = json.loads((folder / f"{goal.function}.json").read_text())
    rows = [Row(case, Cost(*ours), theirs and Cost(*theirs), remark) for case, ours, theirs, remark in saved["rows"]]
    return Outcome(goal, saved["method"], rows)


def tables(outcomes, page=""):
    """The summaries, then a section for each goal. One that has no outcome keeps what `page` says of it."""
    measured = {own.goal: own for own in outcomes}
    parts = []
    for is_cost, title in ((False, "Speed-up"), (True, "Times as long")):
        kept = {row[:2]: row for row in _rows(_section_of(page, title))}
        rows = [
            _summary(measured[goal]) if goal in measured else kept.get((goal.work, goal.peer))
            for goal in GOALS
            if goal.is_cost == is_cost
        ]
        if any(rows):
            headings = ("Work", "Against", title, "Geometric mean", "Goal", "Met")
            parts += [f"## {title}", _table(headings, filter(None, rows))]
    parts += [_section(measured[goal]) if goal in measured else _section_of(page, _title(goal)) for goal in GOALS]
    return "\n\n".join(filter(None, parts)) + "\n"


def draw_chart(page, path):
    """A dot for each case in the tables of `page`, and a stroke for the goal."""
    shown = {goal: figures for goal in GOALS if not goal.is_cost and (figures := _figures(page, goal))}
    figure = Figure((9, 1.2 + 0.3 * len(shown)), layout="constrained")
    axes = figure.subplots(subplot_kw={"xscale": "log"})
    for place, (goal, figures) in enumerate(shown.items()):
        axes.plot(figures, [place] * len(figures), "o", color="#1f6fb2", alpha=0.6)
        if wanted := goal.each or goal.mean:
            axes.plot([wanted] * 2, [place - 0.35, place + 0.35], color="#c0392b")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(shown)), [f"{goal.work}: {goal.peer}" for goal in shown])
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("Speed-up: a dot for each case, and a red stroke at the goal")
    axes.grid(axis="x", alpha=0.3)
    axes.invert_yaxis()
    figure.savefig(path, dpi=100)


def _title(goal):
    return f"{goal.work}, against {goal.peer}"


def _section(outcome):
    goal = outcome.goal
    headings = ("Case", "xarframe", goal.peer, "Times as long" if goal.is_cost else "Speed-up", "Remark")
    rows = [
        (row.case, _cost(row.ours), _cost(row.theirs), _times(outcome.figure(row)) if row.theirs else "", row.remark)
        for row in outcome.rows
    ]
    width = 4 + any(row.remark for row in outcome.rows)
    table = _table(headings[:width], [row[:width] for row in rows])
    return f"## {_title(goal)}\n\n`{goal.function}`: {outcome.method}\n\n{table}"


def _section_of(page, title):
    _, heading, rest = page.partition(f"## {title}\n")
    return (heading + rest.partition("\n## ")[0]).rstrip()


def _rows(section):
    lines = [line for line in section.splitlines() if line.startswith("| ")]
    return [tuple(line[2:-2].split(" | ")) for line in lines[1:]]


def _figures(page, goal):
    return [float(row[3][:-1].replace(",", "")) for row in _rows(_section_of(page, _title(goal))) if row[3]]


def _summary(outcome):
    goal, figures = outcome.goal, outcome.figures()
    if not figures:
        return None
    span = " to ".join(dict.fromkeys(map(_times, (min(figures), max(figures)))))
    wanted = [
        f"{limit:g}x {word}"
        for limit, word in ((goal.each, "at most" if goal.is_cost else "each"), (goal.mean, "mean"))
        if limit
    ]
    met = "" if not wanted else "yes" if outcome.is_met() else "**no**"
    return goal.work, goal.peer, span, _times(geometric_mean(figures)), ", ".join(wanted), met


def _table(headings, rows):
    return "\n".join(
        [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *(f"| {' | '.join(row)} |" for row in rows)]
    )


def _times(figure):
    return f"{figure:.2f}x" if figure < 2 else f"{figure:.1f}x" if figure < 20 else f"{figure:,.0f}x"


def _cost(cost):
    if cost is None:
        return "no answer"
    return f"{duration(cost.seconds)}, {cost.peak / 1e6:,.0f} MB"
