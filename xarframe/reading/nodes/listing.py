"""Lists the nodes of pieces whose characters and tags are known to be sound, and whose entities are XML's own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.arrays import Bytes, Ints
from xarframe.parsing.tags import DEEPEST
from xarframe.runtime.kernel import InnerKernel, Kernel, LargeKernel

MOST_PATHS = 50_000
HAS_TEXT, HAS_ATTRIBUTE, HAS_ELEMENT, IS_ATTRIBUTE = 1, 2, 4, 8
SOUND, NOT_NESTED, TOO_MANY_PATHS = range(3)

_SLOTS = 1 << 17
_SEED, _FACTOR = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)
_LESS, _GREATER, _SLASH, _BANG, _QUESTION, _DASH, _OPEN_BRACKET, _CLOSE_BRACKET = b"<>/!?-[]"
_SPACE, _NEWLINE, _EQUALS, _AMPERSAND, _SEMICOLON, _HASH, _COLON, _QUOTE, _APOSTROPHE = b" \n=&;#:\"'"
_A, _G, _L, _M, _N, _Q, _S, _X, _ZERO, _NINE = b"aglmnqsx09"


class Listing(NamedTuple):
    """A row for each document, element and attribute, in document order. Node `n` holds those before `ends[n]`.

    `text[starts[n]:stops[n]]` is all the text below a node. A row of `paths` has the parent's path, whether it is an
    attribute's, and where its first name or start tag begins and ends. Path 0 is that of documents. Elements that
    declare different namespaces have different paths. `firsts[p]` is the first node of piece `p` that is not reopened.
    """

    status: int
    path_of: Ints
    parents: Ints
    ends: Ints
    lines: Ints
    flags: Bytes
    starts: Ints
    stops: Ints
    text: Bytes
    paths: Ints
    firsts: Ints


@Kernel
def list_nodes(data: Bytes, bounds: Ints, first_lines: Ints, reopened: Ints, room: int) -> Listing:
    """Piece `p` is `data[bounds[p]:bounds[p + 1]]`. `room` must be at least the number of nodes."""
    path_of, parents, ends = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    lines, starts, stops = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    flags, firsts = np.empty(room, np.uint8), np.empty(len(reopened), np.int64)
    # Attributes go to the second half, so that the text below an element lies in one stretch.
    text, used, aside = np.empty(2 * len(data) + 1, np.uint8), 0, len(data)
    keys, slots, paths = np.empty(_SLOTS, np.uint64), np.zeros(_SLOTS, np.int32), np.zeros((MOST_PATHS, 4), np.int64)
    chain, open_names = np.zeros(DEEPEST + 2, np.int64), np.zeros(DEEPEST + 2, np.uint64)
    names, name_spans = np.empty(room, np.uint64), np.empty((room, 2), np.int64)  # of the tag at hand
    count, path_count, status = 0, 1, SOUND
    for piece in range(len(reopened)):
        position, stop, line, depth = bounds[piece], bounds[piece + 1], first_lines[piece], 0
        to_skip = reopened[piece] if piece else 0
        if not to_skip:
            path_of[count], parents[count], lines[count], flags[count] = 0, -1, 1, 0
            starts[count], stops[count], chain[0] = 0, 0, count
            count += 1
        firsts[piece] = count
        while position < stop and status == SOUND:
            byte = data[np.uint64(position)]
            if byte != _LESS:
                is_text = False
                while position < stop and data[np.uint64(position)] != _LESS:
                    byte = data[np.uint64(position)]
                    if byte == _AMPERSAND:
                        position, used = _put_reference(data, position, text, used)
                        byte = text[used - 1]
                    else:
                        text[np.uint64(used)] = byte
                        line += byte == _NEWLINE
                        position, used = position + 1, used + 1
                    is_text |= byte > _SPACE
                if is_text:
                    flags[chain[depth]] |= HAS_TEXT
                continue
            second = data[np.uint64(position + 1)]
            if second == _SLASH:
                position, name = _name(data, position + 2)
                while data[np.uint64(position)] != _GREATER:
                    line += data[position] == _NEWLINE
                    position += 1
                if depth == 0 or name != open_names[depth]:
                    status = NOT_NESTED
                    break
                ends[chain[depth]], stops[chain[depth]] = count, used
                position, depth = position + 1, depth - 1
            elif second == _BANG or second == _QUESTION:  # noqa: SIM109 - faster in Numba than `in`
                is_cdata = second == _BANG and data[position + 2] == _OPEN_BRACKET
                sign = _CLOSE_BRACKET if is_cdata else _DASH if second == _BANG else _QUESTION
                length = 2 if second == _QUESTION else 3
                position += 9 if is_cdata else 4 if second == _BANG else 2
                while not (data[position] == sign == data[position + length - 2]) or (
                    data[position + length - 1] != _GREATER
                ):
                    line += data[position] == _NEWLINE
                    if is_cdata:
                        text[used] = data[position]
                        used += 1
                        if data[position] > _SPACE:
                            flags[chain[depth]] |= HAS_TEXT
                    position += 1
                position += length
            else:
                node, tag_start, attributes = count, position + 1, 0
                lines[node] = line
                position, name = _name(data, tag_start)
                key = name
                while data[np.uint64(position)] != _GREATER:
                    byte = data[np.uint64(position)]
                    if byte <= _SPACE or byte == _SLASH:
                        line += byte == _NEWLINE
                        position += 1
                        continue
                    name_start = position
                    position, names[attributes] = _name(data, position)
                    name_spans[attributes, 0], name_spans[attributes, 1] = name_start, position
                    is_declaration = _is_declaration(data, name_start, position)
                    while data[np.uint64(position)] != _QUOTE and data[np.uint64(position)] != _APOSTROPHE:
                        line += data[position] == _NEWLINE
                        position += 1
                    quote, value_start, is_text = data[position], aside, False
                    position += 1
                    while data[np.uint64(position)] != quote:
                        byte = data[np.uint64(position)]
                        if byte == _AMPERSAND:
                            position, aside = _put_reference(data, position, text, aside)
                            byte = text[aside - 1]
                        else:
                            text[np.uint64(aside)] = byte
                            line += byte == _NEWLINE
                            position, aside = position + 1, aside + 1
                        is_text |= byte > _SPACE
                    position += 1
                    if is_declaration:
                        for place in range(name_start, position):
                            key = (key ^ np.uint64(data[place])) * _FACTOR
                    elif not to_skip:
                        attributes += 1
                        own = node + attributes
                        starts[own], stops[own], flags[own] = value_start, aside, IS_ATTRIBUTE | is_text
                position += 1
                if depth >= DEEPEST or path_count + attributes + 1 >= MOST_PATHS:
                    status = NOT_NESTED if depth >= DEEPEST else TOO_MANY_PATHS
                    break
                if to_skip:  # the chain still holds the element that this tag reopens
                    to_skip, depth = to_skip - 1, depth + 1
                else:
                    parent = chain[depth]
                    path = _path(keys, slots, key, path_of[parent], path_count)
                    if path == path_count:
                        paths[path, 0], paths[path, 2], paths[path, 3] = path_of[parent], tag_start, position
                        path_count += 1
                    path_of[node], parents[node], starts[node] = path, parent, used
                    flags[node] = HAS_ATTRIBUTE if attributes else 0
                    flags[parent] |= HAS_ELEMENT
                    for index in range(attributes):
                        own, inner = node + index + 1, _path(keys, slots, ~names[index], path, path_count)
                        if inner == path_count:
                            paths[inner, 0], paths[inner, 1] = path, 1
                            paths[inner, 2], paths[inner, 3] = name_spans[index, 0], name_spans[index, 1]
                            path_count += 1
                        path_of[own], parents[own], ends[own], lines[own] = inner, node, own + 1, lines[node]
                    count, depth = count + attributes + 1, depth + 1
                    chain[depth], open_names[depth] = node, name
                if data[np.uint64(position - 2)] == _SLASH:
                    ends[chain[depth]], stops[chain[depth]] = count, used
                    depth -= 1
        ends[chain[0]] = count
        if depth and status == SOUND:
            status = NOT_NESTED
        if status != SOUND:
            break
    return Listing(
        status,
        path_of[:count],
        parents[:count],
        ends[:count],
        lines[:count],
        flags[:count],
        starts[:count],
        stops[:count],
        text,
        paths[:path_count],
        firsts,
    )


@InnerKernel
def _name(data: Bytes, position: int) -> tuple[int, np.uint64]:
    """Where the name at `position` ends, and its hash."""
    digest, byte = _SEED, data[np.uint64(position)]
    while byte > _GREATER or (byte > _SPACE and byte != _GREATER and byte != _SLASH and byte != _EQUALS):
        digest = (digest ^ np.uint64(byte)) * _FACTOR
        position += 1
        byte = data[np.uint64(position)]
    return position, digest


@LargeKernel
def _is_declaration(data: Bytes, start: int, stop: int) -> bool:
    if stop - start < 5 or data[start] != _X or (stop - start > 5 and data[start + 5] != _COLON):
        return False
    return bool(data[start + 1] == _M and data[start + 2] == _L and data[start + 3] == _N and data[start + 4] == _S)


@LargeKernel
def _path(keys: NDArray[np.uint64], slots: Ints, name: np.uint64, parent: int, unused: int) -> int:
    """The number of the path with this name below the parent's. A new one gets the number `unused`."""
    key = (name ^ (name >> np.uint64(29)) ^ (np.uint64(parent) * _SEED)) * _FACTOR
    slot = np.int64(key >> np.uint64(47))
    while slots[slot] and keys[slot] != key:
        slot = (slot + 1) % _SLOTS
    if not slots[slot]:
        keys[slot], slots[slot] = key, unused
    return int(slots[slot])


@LargeKernel
def _put_reference(data: Bytes, position: int, text: Bytes, used: int) -> tuple[int, int]:
    """Write the character that the reference at `position` stands for. Returns where both go on."""
    first, second, end, code = data[position + 1], data[position + 2], position + 2, 0
    while data[end] != _SEMICOLON:
        digit = int(data[end])
        if first == _HASH and digit != _X:
            code = code * (16 if second == _X else 10) + (digit - _ZERO if digit <= _NINE else (digit | 32) - _A + 10)
        end += 1
    if first != _HASH:
        code = _AMPERSAND if second == _M else _APOSTROPHE
        code = _LESS if first == _L else _GREATER if first == _G else _QUOTE if first == _Q else code
    following = 0 if code < 0x80 else 1 if code < 0x800 else 2 if code < 0x10000 else 3
    text[used] = (0xFF80 >> following) & 0xFF | code >> 6 * following if following else code
    for index in range(following):
        text[used + following - index] = 0x80 | (code >> 6 * index) & 0x3F
    return end + 1, used + following + 1


@InnerKernel
def gather(text: Bytes, starts: Ints, offsets: Ints, gathered: Bytes) -> None:
    """Copy the stretches that begin at `starts` to lie between the `offsets`."""
    for row in range(len(starts)):
        shift = starts[row] - offsets[row]
        for place in range(offsets[row], offsets[row + 1]):
            gathered[np.uint64(place)] = text[np.uint64(place + shift)]


@InnerKernel
def group(path_of: Ints, offsets: Ints, nodes: Ints) -> None:
    """Fill `nodes` with those of each path in turn. `offsets` has where each path begins, and is used up."""
    for node in range(len(path_of)):
        path = np.uint64(path_of[node])
        nodes[np.uint64(offsets[path])] = node
        offsets[path] += 1
