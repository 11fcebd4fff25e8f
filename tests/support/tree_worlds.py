"""Random trees with every kind of split, and new records to score with them."""

import random
from xml.sax.saxutils import escape

import xarframe

COLOURS = ["red", "sky blue", "007", "7"]
ODD_COLOURS = ['a "b"', "<i>&amp;</i>", "c\\", "it's", "Grün", "x=y"]
TAGS = ["p", "q", "r"]
SIZES = [-7, 0, 2.4999, 10, 50, 100, 1000]
SIZES_OF_AN_UNSEEN_BIN = [2.5, 9]


def tree_world(write, seed, *, is_simple=False):
    """A tree and some records for it. A simple world has no missing values, odd texts or refinements."""
    dice = random.Random(seed)
    colours = COLOURS if is_simple else COLOURS + ODD_COLOURS

    def record(is_new):
        row = {
            "colour": dice.choice(colours + ["unseen"] * is_new + ["N/A"] * (not is_simple)),
            "size": dice.choice(SIZES + SIZES_OF_AN_UNSEEN_BIN * is_new + [-1] * (not is_simple)),
            "node": dice.choice(["up", "down"] + ["unseen"] * is_new + ["Up", "NONE"] * (not is_simple)),
            "tag": dice.sample(TAGS + ["unseen"] * is_new, dice.randrange(3)),
        }
        return {name: value for name, value in row.items() if is_simple or dice.random() < 0.85}

    def xml(row):
        pairs = [(name, one) for name, value in row.items() for one in (value if name == "tag" else [value])]
        pairs.append(("class", dice.choice(["yes", "no", "maybe" if is_simple else '<"&">'])))
        return "<r>" + "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in pairs) + "</r>"

    fields = {name: {"value": f"$r/{name}"} for name in ("colour", "size", "node", "tag", "class")}
    fields["size"]["bins"] = [0, 2.5, 10, "1e2"]
    if not is_simple:
        fields["colour"]["exclude"], fields["size"]["exclude"] = ["N/A"], ["-1"]
        fields["node"] |= {"fold_case": True, "exclude": ["None"]}
    source = write("d.xml", "<d>" + "".join(xml(record(False)) for _ in range(150)) + "</d>")
    spec = {"source": source, "for": {"$r": "/d/r"}, "return": fields}
    result = xarframe.mine(spec, miner="id3", target="class", criterion=dice.choice(["gain", "gain_ratio"]))
    return result, [record(True) for _ in range(200)]


def pmml_inputs(record):
    """A record as the model takes it: with a flag for each value of the field that has several."""
    flags = {f"tag={tag}": int(tag in record["tag"]) for tag in TAGS} if "tag" in record else {}
    return {name: value for name, value in record.items() if name != "tag"} | flags
