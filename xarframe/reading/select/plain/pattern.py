"""The regular expression for pieces that hold only known shapes and ordinary text. It is for RE2, on bytes."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter
from html import escape

from xarframe.reading.select.plain.shapes import Shape, Shapes

END_OF_PIECE = b"\x01"  # no XML holds it

_SPACE = r"[ \t\r\n]"
_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f"
_DECIMAL = r"9|1[03]|3[2-9]|[4-9]\d|[1-9]\d{2,3}"
_HEX = r"0*(?:[9AaDd]|[2-9A-Fa-f][[:xdigit:]]|[1-9A-Ca-c][[:xdigit:]]{2,3})"
_COMMENT = rf"<!--(?:-?[^-{_CONTROLS}])*-->"


def pattern_of(shapes: Shapes, leaves: Collection[tuple[str, ...]], has_entities: bool) -> bytes:
    """Matches a run of pieces, each with `END_OF_PIECE` after it.

    If the DTD `has_entities`, any name passes as one. `&` then stays out of CDATA, so that they are easy to replace.
    """
    names, not_in_cdata = (r"\w+", rf"&{_CONTROLS}") if has_entities else ("amp|lt|gt|quot|apos", _CONTROLS)
    reference = rf"&(?:{names}|#(?:{_DECIMAL}|x{_HEX}));"
    cdata = rf"<!\[CDATA\[(?:[^\]{not_in_cdata}]|\]>|\]+[^\]>{not_in_cdata}])*\]*\]\]>"
    instructions = (rf"<\?{_literal(name)}(?:{_SPACE}[^<>{_CONTROLS}]*)?\?>" for name in sorted(shapes.instructions))
    aside = "|".join([_COMMENT, *instructions])
    text = rf"[^<>&{_CONTROLS}]|(?:[^\]<>&{_CONTROLS}]|{reference})>*|{cdata}|{aside}"  # never ]]> outside CDATA
    value = "|".join(f"{quote}(?:[^{quote}<&{_CONTROLS}]|{reference})*{quote}" for quote in "\"'")

    def element(shape: Shape) -> str:
        start, end = _start_tag(shape, value), f"</{_literal(shape.name)}{_SPACE}*>"
        if shape.is_loose:
            return f"{start}/?>|{end}"
        if shape.path in leaves:
            content = "" if shape.may_be_nil else f"(?:{text})*"
        else:
            content = f"(?:{'|'.join([text, *map(element, shape.children.values())])})*"
        return f"{start}(?:/>|>{content}{end})"

    roots, around = "|".join(map(element, shapes.document.children.values())), f"(?:{_SPACE}|{aside})*"
    return f"(?:{around}(?:{roots}){around}{_literal(END_OF_PIECE.decode())})*".encode()


def _start_tag(shape: Shape, value: str) -> str:
    """Up to its last sign. Attributes have a fixed order, so that none can stand twice. Declarations must be there."""
    declared = {name: _literal(escape(uri)) for name, uri in shape.declarations}

    def attribute(name: str) -> str:
        start = f"{_SPACE}+{_literal(name)}{_SPACE}*={_SPACE}*"
        if name in declared:
            return f"""{start}(?:"{declared[name]}"|'{declared[name]}')"""
        return f"(?:{start}(?:{value}))?"

    orders = ("".join(map(attribute, order)) for order in _orders(shape))
    return f"<{_literal(shape.name)}(?:{'|'.join(orders)}){_SPACE}*"


def _orders(shape: Shape) -> list[tuple[str, ...]]:
    """One order of attributes that fits all the tags, or else that of some tags."""
    try:
        return [tuple(filter(None, TopologicalSorter(shape.attributes).static_order()))]
    except CycleError:
        return shape.tags


def _literal(text: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in text.encode())
