"""Datasets whose records are not independent. With `tie` at 0 no two fields go together, by more than chance.

Subtrees that share a customer, a parent or an order share a leaning to one value of a field, drawn anew for each field.
"""

import random

import xarframe


def _leaning(generator):
    return generator.betavariate(0.5, 0.5)


def _sizes(generator, clusters, mean):
    """Some are far larger than the rest."""
    return [max(1, round(mean * generator.lognormvariate(-0.5, 1))) for _ in range(clusters)]


def _tied(generator, tie, value, otherwise):
    return value if generator.random() < tie else otherwise


def _customers(generator, tie, customers, mean):
    for size in _sizes(generator, customers, mean):
        land, leaning = generator.choices(range(4), [5, 3, 1, 1])[0], _leaning(generator)
        attributes = f'land="{land}" kind="{generator.randrange(3)}" vip="{generator.random() < 0.1}"'
        pays = (_tied(generator, tie, land == 0, generator.random() < leaning) for _ in range(size))
        yield attributes, [*pays]


def shared_partner(seed, tie, customers=40, mean=30):
    """The tie is between a customer's land and how its orders are paid."""
    xml = "".join(
        f'<c id="{n}" {attributes}/>' + "".join(f'<o c="{n}" pay="{pay}"/>' for pay in pays)
        for n, (attributes, pays) in enumerate(_customers(random.Random(seed), tie, customers, mean))
    )
    fields = {"pay": "$o/@pay", **{name: f"$c/@{name}" for name in ("land", "kind", "vip")}}
    return {"for": {"$o": "/r/o", "$c": "/r/c"}, "where": "$o/@c = $c/@id", "return": fields}, xml


def shared_parent(seed, tie, customers=40, mean=30):
    xml = "".join(
        f"<c {attributes}>" + "".join(f'<o pay="{pay}"/>' for pay in pays) + "</c>"
        for attributes, pays in _customers(random.Random(seed), tie, customers, mean)
    )
    fields = {"pay": "$o/@pay", **{name: f"$o/../@{name}" for name in ("land", "kind", "vip")}}
    return {"for": {"$o": "/r/c/o"}, "return": fields}, xml


def looked_up(seed, tie, customers=40, mean=30, partner="/r/c[@id = $o/@c]"):
    fields = {"pay": "$o/@pay", **{name: f"{partner}/@{name}" for name in ("land", "kind", "vip")}}
    return {"for": {"$o": "/r/o"}, "return": fields}, shared_partner(seed, tie, customers, mean)[1]


def under_headings(seed, tie, customers=40, mean=30):
    return looked_up(seed, tie, customers, mean, "$o/preceding-sibling::c[1]")


def one_giant(seed, tie, customers=200, orders=1000):
    """One customer, another each time, places most of the orders."""
    generator = random.Random(seed)
    giant, shop = generator.randrange(customers), shared_partner(0, tie, customers, 1)
    placed = (_tied(generator, 0.7, giant, generator.randrange(customers)) for _ in range(orders))
    return shop[0], shop[1] + "".join(f'<o c="{n}" pay="{generator.random() < 0.5}"/>' for n in placed)


def many_lines(seed, tie, orders=40, mean=30):
    """The tie is between a line's kind and its wrapping."""
    generator, xml = random.Random(seed), []
    for size in _sizes(generator, orders, mean):
        toys, wraps, sales = _leaning(generator), _leaning(generator), _leaning(generator) ** 4
        xml.append(f'<o via="{generator.randrange(3)}">')
        for _ in range(size):
            is_toy = generator.random() < toys
            wrap = _tied(generator, tie, is_toy, generator.random() < wraps)
            xml.append(f'<l toy="{is_toy}" wrap="{wrap}" sale="{generator.random() < sales}"/>')
        xml.append("</o>")
    fields = {"via": "$o/@via", **{name: f"$l/@{name}" for name in ("toy", "wrap", "sale")}}
    return {"for": {"$o": "/r/o", "$l": "$o/l"}, "return": fields}, "".join(xml)


def shared_products(seed, tie, products=60, orders=600):
    """Each order has two products. The tie is between a product's shelf and its colour."""
    generator = random.Random(seed)
    shelves = [generator.randrange(3) for _ in range(products)]
    colours = [_tied(generator, tie, shelf, generator.randrange(3)) for shelf in shelves]
    xml = "".join(f'<p id="{n}" shelf="{shelves[n]}" colour="{colours[n]}"/>' for n in range(products))
    lines = (generator.choices(range(products), _sizes(random.Random(seed), products, 9), k=2) for _ in range(orders))
    xml += "".join(f'<o><l p="{one}"/><l p="{other}"/></o>' for one, other in lines)
    variables = {"$o": "/r/o", "$l": "$o/l", "$p": "/r/p"}
    return {"for": variables, "where": "$l/@p = $p/@id", "return": {"shelf": "$p/@shelf", "colour": "$p/@colour"}}, xml


def document(shop):
    return f"<r>{shop[1]}</r>".encode()


def mined(shop, miner, **options):
    return xarframe.mine(shop[0], document(shop), miner, jobs=1, **options)
