"""Numbers that stand for "no limit" in kernels, small enough that arithmetic on them cannot overflow."""

from xarframe.runtime.run import Run

ANY_LENGTH = 1 << 30
ANY_ROWS = 1 << 40


def most_items(option: int | None) -> int:
    return min(option or ANY_LENGTH, ANY_LENGTH)


def most_rows(run: Run) -> int:
    return min(run.limits.rows, ANY_ROWS)
