"""An order comparison between two values from documents would compare text, so it is refused."""

from xarframe.errors import SpecError
from xarframe.query.xpath.syntax import Expr


def text_order_problem(sign: str) -> str:
    return f"{sign} between two values from the documents would compare them as text, where 10 < 9"


class TextOrderError(SpecError):
    """`parts` are the two sides and the sign between them, as they are written."""

    parts: tuple[str, str, str]

    @staticmethod
    def of(comparison: Expr) -> "TextOrderError":
        one, sign, other = comparison.args[0].text, comparison.name, comparison.args[1].text
        error = TextOrderError(
            text_order_problem(sign),
            comparison.place,
            f"For numbers write number({one}) {sign} number({other}).\n"
            f"For text or ISO dates write string({one}) {sign} string({other}).",
        )
        error.parts = one, sign, other
        return error
