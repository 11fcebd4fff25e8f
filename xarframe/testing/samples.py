"""The kit's documents: a seeded shop, and the specs that give each view of it."""

from pathlib import Path
from random import Random
from typing import Any

from xarframe.hookspecs import View

Spec = dict[str, Any]

# In 100 records every support is a short decimal, and some, such as 0.07, are traps for floats.
ORDERS = 100
_PRODUCTS = {"tea": ("drink", 3), "coffee": ("drink", 4.5), "cake": ("food", 6), "bread": ("food", 2), "mug": ("", 9)}
_RARE_PRODUCT, _RARE_ORDERS = "mug", 7
_ANSWERS = {"tea": "cake", "coffee": "bread"}

_JOINED: Spec = {
    "for": {"$order": "/shop/order", "$line": "$order/line", "$product": "/shop/product"},
    "where": ["$line/@product = $product/@name"],
    "return": {
        "channel": "$order/@channel",
        "size": {"value": "$order/total", "bins": [10]},
        "product": {"value": "$line/@product", "utility": "$line/@qty * $product/@price"},
        "kind": "$product/@kind",
    },
}
_PATTERNS: Spec = {
    "patterns": {
        "web": {"for": {"$order": "/shop/order"}, "where": ['$order/@channel = "web"', "$order/line/@product = $x"]},
        "food": {"for": {"$product": "/shop/product"}, "where": ["$product/@name = $x", '$product/@kind = "food"']},
    },
    "rules": ["web => food", "food => web"],
}


def write_shop(path: Path, is_shuffled: bool = False) -> str:
    """Some orders have no channel, no lines or one product twice, and a product has no kind."""
    random = Random(1)
    orders = [_order(number, random) for number in range(ORDERS)]
    products = [f'<product name="{name}" kind="{kind}" price="{price}"/>' for name, (kind, price) in _PRODUCTS.items()]
    if is_shuffled:
        random.shuffle(orders)
        products.reverse()
    path.write_text("\n".join(["<shop>", *products, *orders, "<note/><note/>", "</shop>"]), "utf-8")
    return str(path)


def _order(number: int, random: Random) -> str:
    channel = random.choice(["web", "web", "web", "store", "store", "phone", ""])
    liked = "tea" if channel == "web" else "coffee"
    products = [
        name for name in _PRODUCTS if name != _RARE_PRODUCT and random.random() < (0.8 if name == liked else 0.2)
    ]
    products += [_ANSWERS[name] for name in products if name in _ANSWERS and random.random() < 0.6]
    if number < _RARE_ORDERS:
        products += ["tea", _RARE_PRODUCT]
    amounts = [(name, random.randint(1, 2)) for name in products]
    lines = "".join(f'<line product="{name}" qty="{qty}"/>' for name, qty in amounts)
    total = sum(qty * _PRODUCTS[name][1] for name, qty in amounts)
    attribute = f' channel="{channel}"' if channel else ""
    return f'<order id="{number}" customer="c{random.randrange(40)}"{attribute}>{lines}<total>{total:g}</total></order>'


def main_spec(view: View) -> Spec:
    return {"for": {"$order": "/shop/order"}} if view == "nodes" else _JOINED


def other_specs(view: View) -> dict[str, Spec]:
    """What else a miner of this view can meet, by the words for it in a message."""
    specs = {"with `group by`": main_spec(view) | {"group by": "$order/@customer"}}
    return specs | {"with written `patterns` and no `for`": _PATTERNS} if view == "tables" else specs


def without_records(spec: Spec) -> dict[str, Spec]:
    """The one scant case that can be made of any spec with records."""
    first = next(iter(spec.get("for", ())), None)
    return {"with no records": spec | {"where": [*spec.get("where", ()), f"empty({first})"]}} if first else {}


def scant_specs(view: View) -> dict[str, Spec]:
    def with_condition(condition: str) -> Spec:
        return main_spec(view) | {"where": [*main_spec(view).get("where", ()), condition]}

    fields = {name: {"value": "$order/@none", "utility": "1"} for name in _JOINED["return"]}
    return {
        "with no records": with_condition('$order/@id = "none"'),
        "with one record": with_condition('$order/@id = "0"'),
        "with records that are empty": {
            "for": {"$order": "/shop/note"},
            **({} if view == "nodes" else {"return": fields}),
        },
    }
