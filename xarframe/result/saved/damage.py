"""How the parts of the loader report a fault, before its place in the file is known."""

from collections.abc import Callable

from xarframe.columns.arrays import Mask

SAVE_ONE = "Save one with -o result.json."
RESTORE = "Restore the file, or mine again."
UPGRADE_OR_RESTORE = "A newer release may have written it: upgrade xarframe. Or else restore the file, or mine again."


class DamageError(Exception):
    """`key` is the top-level key at fault, and `row` counts the rows of its table from 0."""

    def __init__(self, problem: str, key: str, row: int | None = None, hint: str = RESTORE) -> None:
        super().__init__(problem if row is None else f"row {row + 1:,} of `{key}`: {problem}")
        self.key, self.row, self.hint = key, row, hint


def refuse_rows(key: str, is_bad: Mask, problem: str | Callable[[int], str]) -> None:
    if is_bad.any():
        row = int(is_bad.argmax())
        raise DamageError(problem if isinstance(problem, str) else problem(row), key, row)
