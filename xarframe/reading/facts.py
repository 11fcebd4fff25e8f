"""What reading learns about documents, beside their rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xarframe.parsing.declarations import Declaration, declarations_in
from xarframe.parsing.pieces import Piece, repairs_in
from xarframe.parsing.repairs import Repair, RepairTally
from xarframe.parsing.unread_dtds import Gap, GapFinder


class Facts(NamedTuple):
    declarations: frozenset[Declaration] = frozenset()
    gaps: frozenset[Gap] = frozenset()
    repairs: tuple[Repair, ...] = ()
    needs_other_files: bool = False  # beyond the DTD at its start

    @staticmethod
    def of(pieces: Sequence[Piece], gap_finder: GapFinder) -> "Facts":
        """Of pieces that have been read."""
        unusual = [piece for piece in pieces if piece.flaws or piece.has_includes]
        needs_other_files = any(
            piece.has_includes or (piece.document.ordinal and (piece.doctype.text or piece.doctype.unread))
            for piece in unusual
        )
        gaps = frozenset(gap_finder.gaps(pieces))
        return Facts(frozenset(declarations_in(pieces)), gaps, tuple(repairs_in(unusual)), needs_other_files)

    @staticmethod
    def united(parts: Iterable["Facts"]) -> "Facts":
        declarations, gaps, repairs, needs = zip(Facts(), *parts, strict=True)
        all_repairs = tuple(RepairTally(repair for some in repairs for repair in some))
        return Facts(frozenset().union(*declarations), frozenset().union(*gaps), all_repairs, any(needs))
