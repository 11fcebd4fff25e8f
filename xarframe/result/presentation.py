"""What only a miner knows about how its results are best shown. A saved result keeps it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Presentation:
    """`shares` are columns to show in per cent, and `hidden` those of the rules, or tables, left to files.

    `trivial` names a column of booleans, true for the rules that hold by their very form and so give way to others.
    `tree` names the table that is a decision tree, if it has the columns of one.
    `main` are the columns that the rows were chosen or ranked by, which are always in view.
    `flow` names a table to draw as a graph, if it has the columns `source`, `target` and `count`.
    `durations` are columns of seconds. If it `states_rules`, each consequent says its whole rule in words.
    `group` names a column of labels, if the rules are ranked only among those that are equal in it.
    `about` tells a reader of the report what the tables mean.
    """

    shares: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    trivial: str = ""
    tree: str = "nodes"
    main: tuple[str, ...] = ()
    flow: str = "flow"
    durations: tuple[str, ...] = ()
    states_rules: bool = False
    group: str = ""
    about: str = ""
