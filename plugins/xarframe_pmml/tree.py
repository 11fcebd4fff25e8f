"""A decision tree as a TreeModel.

A scorer takes the first child whose predicate is true, and stops at a node that has none. That is how the tree
itself treats a value that training never saw. Only simple predicates are used, since every reader knows them.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any, NamedTuple

from xarframe.plugin import Range, Result, quoted
from xarframe.plugin.exporting import SpecError, TreeNode, number_text, parse_edges, tree_nodes
from xarframe_pmml.inputs import Inputs
from xarframe_pmml.markup import CLOSING, element, indented, opening, start_tag

_DEEPEST_INDENT = 20
_OUTPUTS = {
    "prediction": {"feature": "predictedValue", "optype": "categorical", "dataType": "string"},
    "confidence": {"feature": "confidence", "optype": "continuous", "dataType": "double"},
    "node": {"feature": "entityId", "optype": "categorical", "dataType": "string"},
}


class _Branch(NamedTuple):
    """`gap` names a range of numbers that the node has no child for, and predicts itself."""

    predicate: str
    node: TreeNode
    gap: str = ""


def write_tree(result: Result, stream: IO[bytes]) -> None:
    nodes, splits = tree_nodes(result), _Splits(result)
    body = "".join(_node_texts(nodes[0], splits))  # this also gathers the inputs
    inputs, target = splits.inputs, result.required_field or splits.inputs.free_name("class")
    classes = [element("Value", value=value) for value in sorted({node.prediction for node in nodes})]
    target_field = element("DataField", classes, name=target, optype="categorical", dataType="string")
    model = start_tag(
        "TreeModel",
        functionName="classification",
        algorithmName=result.miner,
        splitCharacteristic="multiSplit",
        missingValueStrategy="none",
        noTrueChildStrategy="returnLastPrediction",
    )
    mining_fields = [*inputs.mining_fields.values(), element("MiningField", name=target, usageType="target")]
    outputs = [element("OutputField", name=inputs.free_name(name), **kind) for name, kind in _OUTPUTS.items()]
    parts = [element("MiningSchema", mining_fields), element("Output", outputs)]
    if inputs.derived_fields:
        parts.append(element("LocalTransformations", inputs.derived_fields.values()))
    start = opening(result, [*inputs.data_fields.values(), target_field])
    stream.write(f"{start}  {model}\n{indented(parts, 2)}{body}  </TreeModel>\n{CLOSING}".encode())


def _node_texts(root: TreeNode, splits: "_Splits") -> Iterator[str]:
    """Depth first, without recursion: a tree can be thousands of levels deep. None on the stack ends a node."""
    stack: list[tuple[_Branch | None, int]] = [(_Branch("<True/>", root), 2)]
    while stack:
        branch, depth = stack.pop()
        if branch is None:
            yield indented(["</Node>"], depth)
            continue
        predicate, node, gap = branch
        confidence = node.correct / node.count
        score = element("ScoreDistribution", value=node.prediction, recordCount=node.correct, confidence=confidence)
        yield indented([start_tag("Node", id=f"{node.id}{gap}", score=node.prediction, recordCount=node.count)], depth)
        yield indented([predicate, score], depth + 1)
        below = splits.branches(node) if node.children and not gap else []
        stack += [(None, depth), *((child_node, min(depth + 1, _DEEPEST_INDENT)) for child_node in reversed(below))]


class _Splits:
    """Turns the conditions of a node's children into predicates."""

    def __init__(self, result: Result) -> None:
        self._meanings = {row["label"]: row for row in result.labels.to_pylist()}
        self._values: dict[str, list[str]] = {}
        for meaning in self._meanings.values():
            if meaning["kind"] == "item":
                self._values.setdefault(meaning["field"], []).append(meaning["value"])
        specs = (result.spec or {}).get("return", {})
        self.inputs = Inputs(specs, {*specs, *self._values, *self._meanings})
        # Some scorers take a value that is not listed for a missing one, and would follow the wrong branch.
        self._values |= {meaning["field"]: [] for meaning in self._meanings.values() if meaning["kind"] == "absent"}

    def branches(self, node: TreeNode) -> list[_Branch]:
        conditions = [(self._meanings[child.condition], child) for child in node.children]
        name, is_cut = conditions[0][0]["field"], any(meaning["kind"] == "field_range" for meaning, _ in conditions)

        def of_kinds(*kinds: str) -> dict[Any, TreeNode]:
            fitting = (pair for pair in conditions if pair[0]["kind"] in kinds and pair[0]["field"] == name)
            return {meaning["value"]: child for meaning, child in fitting}

        present, absent = of_kinds("field_range" if is_cut else "item"), of_kinds("absent", "absent_range")
        tested = next((value for value in absent if value is not None), None)
        if len(present) + len(absent) < len(conditions) or (tested is not None and {*present, *absent} != {tested}):
            labels = ", ".join(quoted(meaning["label"]) for meaning, _ in conditions[:3])
            raise SpecError(f"PMML cannot express the split of node {node.id}, whose branches include {labels}")
        if tested is not None:
            flag = self.inputs.flag(Range.parse(name, tested).label().text if is_cut else f"{name}={tested}")
            sides = [("greaterThan", present.get(tested)), ("lessOrEqual", absent[tested])]
            return [_Branch(_test(flag, operator, 0), child) for operator, child in sides if child]
        if is_cut or self.inputs.has_bins(name):
            branches = [*self._ranges(name, present, node)]
        else:
            name = self.inputs.category(name, self._values.get(name, []))
            branches = [_Branch(_test(name, "equal", value), child) for value, child in present.items()]
        return [*(_Branch(_test(name, "isMissing"), child) for child in absent.values()), *branches]

    def _ranges(self, name: str, bins: dict[str, TreeNode], parent: TreeNode) -> Iterator[_Branch]:
        """In rising order, so that each needs only its upper edge."""
        ranges = []
        for label, child in bins.items():
            try:
                span = Range.parse(name, label)
                ranges.append((_number(span.low), _number(span.high), child))
            except ValueError:
                problem = f"PMML cannot express node {child.id}: {quoted(label)} is not a bin of {quoted(name)}"
                raise SpecError(problem) from None
            self.inputs.number(name, span.edges)
        self.inputs.number(name, self.inputs.specs[name].get("bins", ()))
        reached = None
        for low, high, child in sorted(ranges, key=lambda limits: Decimal(limits[0] or "-inf")):
            if high is None:
                yield _Branch(_test(name, "greaterOrEqual", low) if low else _test(name, "isNotMissing"), child)
                continue
            if low != reached:
                yield _Branch(_test(name, "lessThan", low), parent, f" below {low}")
            yield _Branch(_test(name, "lessThan", high), child)
            reached = high


def _number(edge: str | None) -> str | None:
    return edge and number_text(parse_edges((edge,))[1][0])


def _test(name: str, operator: str, value: object = None) -> str:
    return element("SimplePredicate", field=name, operator=operator, value=value)
