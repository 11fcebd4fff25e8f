"""Feeds of several shapes that move on from day to day, and the faults to plant in one record of a delivery."""

import copy
import random
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

from lxml import etree
from lxml.builder import E, ElementMaker

CENT = Decimal("0.01")


def money(number):
    return Decimal(number).quantize(CENT, ROUND_HALF_UP)


def day(number):
    return str(date(2024, 1, 1) + timedelta(number))


class Feed:
    """`delivery(day)` gives trees by file name. A fault changes a record, and returns what may be blamed."""

    per_day = 100

    def __init__(self, seed):
        self.random, self.serial = random.Random(seed), 0

    def chance(self, share):
        return self.random.random() < share

    def write(self, folder, days, fault=None):
        """Returns the file of the fault and the lines that may be blamed."""
        folder.mkdir(parents=True, exist_ok=True)
        for number in days:
            trees, blamed = self.delivery(number), []
            if fault:
                records = [record for tree in trees.values() for record in tree.iter(f"{{*}}{self.record}")]
                while not blamed:
                    place = self.random.randrange(len(records) // 2, len(records))
                    blamed = self.faults[fault](records[place], records[:place])
            for name, tree in trees.items():
                etree.indent(tree)
                (folder / name).write_bytes(etree.tostring(tree))
                if blamed and blamed[0].getroottree().getroot() is tree:
                    file, lines = name, {number + 1 for number, one in _lines(tree) if one in blamed}
        return (file, lines) if fault else None


def _lines(tree):
    read = etree.fromstring(etree.tostring(tree))
    return [(other.sourceline - 1, one) for one, other in zip(tree.iter(), read.iter(), strict=True)]


def find(record, path):
    return record.find("/".join(f"{{*}}{step}" for step in path.split("/"))) if path != "." else record


def change(path, new, attribute=None, others=()):
    """`new` is a value, or a function of the old one, the record and the earlier records."""

    def plant(record, earlier):
        if (element := find(record, path)) is None or (attribute and attribute not in element.attrib):
            return []
        old = element.get(attribute) if attribute else element.text
        if (value := new(old, record, earlier) if callable(new) else new) in (None, old):
            return []
        element.set(attribute, str(value)) if attribute else setattr(element, "text", str(value))
        return [element, *(find(record, other) for other in others)]

    return plant


def remove(path):
    def plant(record, _):
        (parent := (element := find(record, path)).getparent()).remove(element)
        return [parent]

    return plant


def repeat(path):
    def plant(record, _):
        (element := find(record, path)).addnext(second := copy.deepcopy(element))
        return [second]

    return plant


def add(path):
    return lambda record, _: [etree.SubElement(find(record, path), "extra", text="1")]


def plus(amount):
    return lambda old, *_: Decimal(old) + Decimal(amount)


class Orders(Feed):
    """A file a day, with its customers and nested orders. The campaigns keep changing, and gift notes are rare."""

    record = "order"
    faults = {  # noqa: RUF012
        "missing": remove("placed"),
        "unknown": add("."),
        "repeated": repeat("total"),
        "type": change("line/qty", "two"),
        "format": change("line", "AB12", "sku"),
        "code": change(".", "lost", "status"),
        "range": change("weight", "99999"),
        "key": change(".", lambda _, __, earlier: earlier[3].get("id"), "id"),
        "reference": change(".", "C99999", "customer"),
        "sum": change("total", plus(10)),
        "product": change("line/qty", plus(1), others=["line/amount"]),
        "order": change("shipped", lambda _, order, __: date.fromisoformat(order.findtext("placed")) - timedelta(3)),
        "dependency": change("line/price", plus("0.01")),
    }

    def delivery(self, number):
        random_ = self.random
        customers = [f"C{n:05}" for n in random_.sample(range(1, 300 + 20 * number), 40)]
        people = (E.customer(E.name(f"{random_.choice(FIRST)} {random_.choice(LAST)}"), id=own) for own in customers)
        orders = (self._order(number, customers) for _ in range(self.per_day))
        return {f"day-{number:03}.xml": E.shop(E.customers(*people), *orders, day=day(number))}

    def _order(self, number, customers):
        random_, self.serial = self.random, self.serial + 1
        status, lines = random_.choices(["open", "paid", "shipped"], [2, 3, 5])[0], []
        for product in random_.sample(range(25), random_.randint(1, 4)):
            price, qty = money(random.Random(product).lognormvariate(2.5, 0.8)), 1 + int(random_.expovariate(0.5))
            figures = E.qty(str(qty)), E.price(str(price)), E.amount(str(qty * price))
            lines.append(E.line(*figures, sku=f"SKU-{100 + product * 7}"))
        return E.order(
            E.placed(day(number)),
            *[E.shipped(day(number + random_.randint(0, 6)))] * (status == "shipped"),
            E.campaign(f"promo{random_.randint(max(0, number // 2 - 1), number // 2)}"),
            *[E.giftNote("Many happy returns")] * self.chance(0.004),
            E.weight(f"{random_.lognormvariate(0, 0.7):.3f}"),
            *lines,
            E.total(str(sum(Decimal(line.findtext("amount")) for line in lines))),
            id=str(self.serial),
            customer=random_.choice(customers),
            status=status,
        )


class Invoices(Feed):
    """A file for each record, in namespaces, with rounded tax and a reference inside each."""

    record, per_day = "Invoice", 30
    faults = {  # noqa: RUF012
        "missing": remove("Totals/Tax"),
        "unknown": add("Buyer"),
        "repeated": repeat("Issued"),
        "type": change("Issued", "31.02.2024"),
        "format": change("Number", "2024/17"),
        "code": change("Totals/Net", "XXX", "currency"),
        "range": change("Item/Hours", "-4"),
        "key": change("Number", lambda _, __, earlier: find(earlier[0], "Number").text),
        "reference": change("Item", "job-zz9", "job"),
        "sum": change("Totals/Gross", plus(5)),
        "product": change("Item/Rate", plus(5), others=["Item/Cost", "Item/Hours"]),
        "order": change("Due", "2023-01-05"),
        "dependency": change("Buyer/Region", lambda old, *_: "north" if old != "north" else "south"),
    }

    def delivery(self, number):
        return {f"{number:03}-{n:03}.xml": self._invoice(number) for n in range(self.per_day)}

    def _invoice(self, number):
        random_, self.serial = self.random, self.serial + 1
        spaces = {None: "urn:example:invoice", "b": "urn:example:basic"}
        own, basic = (ElementMaker(namespace=uri, nsmap=spaces) for uri in spaces.values())
        jobs, items = [f"job-{random_.getrandbits(24):06x}" for _ in range(random_.randint(1, 2))], []
        for position in range(random_.randint(1, 5)):
            hours, rate = Decimal(random_.randint(1, 160)) / 4, money(random_.uniform(40, 150))
            figures = basic.Hours(str(hours)), basic.Rate(str(rate)), basic.Cost(str(money(hours * rate)))
            items.append(own.Item(*figures, n=str(position + 1), job=random_.choice(jobs)))
        net, country = sum(Decimal(item[2].text) for item in items), random_.choice(list(REGIONS))
        tax = money(net * Decimal("0.19"))
        return own.Invoice(
            basic.Number(f"INV-{self.serial:06}"),
            basic.Issued(day(number)),
            basic.Due(day(number + random_.choice([0, 14, 30]))),
            own.Buyer(basic.Name(random_.choice(LAST)), basic.Country(country), basic.Region(REGIONS[country])),
            *(own.Job(id=job) for job in jobs),
            *items,
            own.Totals(basic.Net(str(net), currency="EUR"), basic.Tax(str(tax)), basic.Gross(str(net + tax))),
        )


class Trips(Feed):
    """Rows of attributes, which refer to the stations in another file."""

    record, per_day = "trip", 150
    faults = {  # noqa: RUF012
        "missing": lambda trip, _: [trip] * bool(trip.attrib.pop("fare")),
        "unknown": lambda trip, _: [trip.set("extra", "1") or trip],
        "repeated": repeat("bike"),
        "type": change(".", "n/a", "km"),
        "format": change(".", "not-a-uuid", "id"),
        "code": change(".", "CHEQUE", "pay"),
        "range": change(".", "900", "degrees"),
        "key": change(".", lambda _, __, earlier: earlier[1].get("id"), "id"),
        "reference": change(".", "9999", "station"),
        "sum": change(".", plus(1), "charged"),
        "product": change(".", plus(1), "km"),
        "order": change(".", "2020-01-01T00:00:00Z", "end"),
        "dependency": change("bike", lambda old, *_: "cargo" if old != "cargo" else "city", "model"),
    }

    def delivery(self, number):
        stations = [E.station(id=str(n), docks=str(self.random.randint(8, 40))) for n in range(1, 41 + number)]
        trips = (self._trip(number, len(stations)) for _ in range(self.per_day))
        return {f"{number:03}-stations.xml": E.stations(*stations), f"{number:03}-trips.xml": E.trips(*trips)}

    def _trip(self, number, stations):
        random_ = self.random
        start, bike, km = random_.randrange(80_000), random_.randrange(20), money(random_.gammavariate(2, 2) + 0.1)
        rate, tip = Decimal(random_.choice(["0.35", "0.50", "0.85"])), money(random_.expovariate(1) * self.chance(0.5))
        moments = (start, start + random_.randint(30, 5000))
        start, end = (f"{day(number)}T{own // 3600:02}:{own // 60 % 60:02}:{own % 60:02}Z" for own in moments)
        digits = f"{random_.getrandbits(128):032x}"
        facts = {
            "id": "-".join([digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]]),
            "station": random_.randint(1, stations),
            **{"start": start, "end": end, "pay": random_.choices(["CARD", "APP", "CASH"], [70, 28, 2])[0]},
            **{"degrees": f"{random_.gauss(12, 4):.1f}", "km": km, "rate": rate, "fare": money(km * rate), "tip": tip},
            "charged": money(km * rate) + tip,
        }
        bike = E.bike(frame=f"F{bike * 37 + 1000}", model=["city", "cargo", "sport"][bike % 3])
        return E.trip(bike, {name: str(value) for name, value in facts.items()})


FIRST = ["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay"]
LAST = ["Alder", "Birch", "Cedar", "Elm", "Hazel"]
REGIONS = {"DE": "central", "AT": "central", "SE": "north", "NO": "north", "IT": "south", "ES": "south"}
FEEDS = [Orders, Invoices, Trips]
