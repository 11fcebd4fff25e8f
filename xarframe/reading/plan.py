"""What one pass over some documents is to read."""

import uuid
from dataclasses import dataclass, field

from xarframe.parsing.pieces import Cutter
from xarframe.parsing.unread_dtds import GapFinder
from xarframe.query.model import ColumnRequest, Dialect, Variable
from xarframe.query.reach import Reach
from xarframe.query.xpath.meaning import VALUES
from xarframe.query.xpath.syntax import Expr, Op
from xarframe.reading.extraction import Extractor
from xarframe.runtime.run import Run


@dataclass(frozen=True)
class Plan:
    """Variables that share an origin, what to read from them, and those whose addresses are wanted."""

    variables: tuple[Variable, ...]
    requests: tuple[ColumnRequest, ...]
    dialect: Dialect
    located: tuple[Variable, ...] = ()
    name: str = field(default_factory=lambda: uuid.uuid4().hex)  # lets a worker see that it has met this plan before

    def expressions(self) -> list[Expr]:
        return [*(variable.path for variable in self.variables), *(request.expr for request in self.requests)]

    def needs_no_python(self) -> bool:
        """Whether it only reads the values on paths with no predicates, which leaves nothing for Python to do."""
        plain = (Op.ROOT, Op.VARIABLE, Op.PATH, Op.STEP)
        return all(part.op in plain or part.is_call(VALUES) for expr in self.expressions() for part in expr.walk())

    def cutter(self, run: Run) -> Cutter:
        return Cutter(Reach(self.variables, self.requests), self.dialect.encoding, run)

    def gap_finder(self) -> GapFinder:
        return GapFinder(Reach(self.variables, self.requests).attributes)

    def extractor(self) -> Extractor:
        return Extractor(self.variables, self.requests, self.dialect, self.name)
