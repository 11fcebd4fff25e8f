"""Means and shares as people read them."""

from datetime import UTC, datetime, timedelta

from xarframe.plugin import duration_text, percent_text

_NAMED = 5
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def amount_text(value: float, kind: str) -> str:
    """`kind` is `share`, or the type of a field's values."""
    if kind == "share":
        return percent_text(value)
    if kind == "date":
        return (_EPOCH + timedelta(seconds=value)).isoformat(" ", "minutes").removesuffix("+00:00")
    if kind == "duration":
        return duration_text(value)
    number = f"{value:,.2f}" if 1 <= abs(value) < 1e15 else f"{value:.3g}"
    return f"{number} months" if kind == "months" else number


def chance_text(p_value: float) -> str:
    return f"{p_value:.1g}" if p_value else "<1e-300"


def some_of(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
