"""Small logs, and what their rules and sequences are by the definitions. A record is a list of (time, set of items)."""

from collections import defaultdict
from itertools import combinations, pairwise, permutations, product

from hypothesis import strategies as st

SPEC = {
    "for": {"$case": "/log/case", "$step": "$case/step"},
    "order by": "$step/@at",
    "return": {"i": "$step/i"},
}


@st.composite
def logs(draw, longest=6):
    letters, widest = draw(st.sampled_from([("ab", 1), ("abc", 1), ("abcd", 1), ("abc", 2), ("abc", 3)]))
    sizes = st.sampled_from([1] * 6 + [0] + [widest] * 4)
    rng = draw(st.randoms(use_true_random=True))

    def step():
        return rng.randrange(8), frozenset(f"i={letter}" for letter in rng.sample(letters, draw(sizes)))

    common = [step() for _ in range(longest - widest + 1)]  # so that records are alike
    return [
        [old if rng.random() < 0.6 else step() for old in common if rng.random() < 0.85]
        for _ in range(draw(st.integers(1, 6)))
    ]


def document(log):
    """Each step on a line of its own, with its time in minutes."""
    lines = ["<log>"]
    for record in log:
        lines.append("<case>")
        for minute, items in record:
            members = "".join(f"<i>{item[2:]}</i>" for item in sorted(items))
            lines.append(f'<step at="2024-01-01T00:{minute:02}:00Z">{members}</step>')
        lines.append("</case>")
    return "\n".join([*lines, "<case><step at='2024-01-01T00:00:00Z'/></case></log>"]).encode()


def in_order(log):
    """The records of `document(log)`."""
    return [*(sorted(record, key=lambda step: step[0]) for record in log), [(0, frozenset())]]


def is_part(inner, outer):
    steps = iter(outer)
    return all(any(step <= other for other in steps) for step in inner)


def sequences(
    records, min_count, closed=False, max_gap=99, within=99, max_length=99, min_length=1, first=None, last=None
):
    holders = defaultdict(set)
    for number, record in enumerate(records):
        for length in range(min_length, min(max_length, len(record)) + 1):
            for places in combinations(range(len(record)), length):
                if (
                    any(b - a > max_gap for a, b in pairwise(places))
                    or record[places[-1]][0] - record[places[0]][0] > within
                ):
                    continue
                for steps in product(*(_subsets(record[place][1]) for place in places)):
                    if first in (None, *steps[0]) and last in (None, *steps[-1]):
                        holders[steps].add(number)
    groups = defaultdict(list)
    for steps, numbers in holders.items():
        if len(numbers) >= min_count:
            groups[frozenset(numbers)].append(steps)
    return {
        steps: len(numbers)
        for numbers, group in groups.items()
        for steps in group
        if not closed or not any(other != steps and is_part(steps, other) for other in group)
    }


def _subsets(items):
    return [frozenset(part) for size in range(1, len(items) + 1) for part in combinations(items, size)]


def breaking_steps(record, template, a, b, within=99):
    """None if the record does not activate the rule."""
    with_a, with_b = ([place for place, (_, items) in enumerate(record) if item in items] for item in (a, b))
    if template in ("first", "last"):
        place = 0 if template == "first" else len(record) - 1
        return [] if place in with_a else [place]
    if not (with_b if "precedence" in template else with_a):
        return None

    def is_soon(i, j):
        return i < j and record[j][0] - record[i][0] <= within

    return {
        "response": [i for i in with_a if not any(is_soon(i, j) for j in with_b)],
        "alternate_response": [
            i for i in with_a if not any(is_soon(i, j) and not any(i < k < j for k in with_a) for j in with_b)
        ],
        "chain_response": [i for i in with_a if not (i + 1 in with_b and is_soon(i, i + 1))],
        "precedence": [j for j in with_b if not any(is_soon(i, j) for i in with_a)],
        "alternate_precedence": [
            j for j in with_b if not any(is_soon(i, j) and not any(i < k < j for k in with_b) for i in with_a)
        ],
        "chain_precedence": [j for j in with_b if not (j - 1 in with_a and is_soon(j - 1, j))],
        "never_after": [j for j in with_b if any(i < j for i in with_a)],
        "at_most_once": with_a[1:],
    }[template]


def rules(records, templates, min_count, min_confidence, implied, within=99):
    """The count and the activations, by template, a and b."""
    items, found = sorted({item for record in records for _, step in record for item in step}), {}
    for template in templates:
        is_unary = template in ("first", "last", "at_most_once")
        for a, b in product(items, [None]) if is_unary else permutations(items, 2):
            verdicts = [breaking_steps(record, template, a, b, within) for record in records]
            count, activations = verdicts.count([]), len(verdicts) - verdicts.count(None)
            if count >= min_count and count >= min_confidence * activations:
                found[template, a, b] = count, activations

    def is_implied(template, a, b):
        base = template.removeprefix("alternate_")
        return any(
            found.get((f"{form}_{base}", a, b)) == found[template, a, b]
            for form in ("alternate", "chain")
            if f"{form}_{base}" != template
        )

    return {rule: counts for rule, counts in found.items() if implied or not is_implied(*rule)}
