"""`learn` and `check` with a contract, as whole processes. trang is Debian's package of that name."""

import os
import random
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

from harness import Row, measure_process
from whole_process import XARFRAME

MEGABYTES = float(os.environ.get("XARFRAME_MEGABYTES", 300))
VALIDATE = Path(__file__).with_name("peers") / "validate.py"
PRODUCTS = 2000
# The contract's assertions, as far as XPath 1.0 has them.
SCHEMATRON = """<schema xmlns="http://purl.oclc.org/dsdl/schematron" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:key name="order" match="order" use="@id"/><xsl:key name="product" match="product" use="@sku"/>
<pattern>
  <rule context="order">
    <assert test="@id and @channel and count(@*) = 2"/>
    <assert test="count(placed) = 1 and count(customer) = 1 and count(total) = 1 and line and not(shipped[2])"/>
    <assert test="count(*) = 3 + count(line) + count(shipped)"/>
    <assert test="not(key('order', @id)[2]) and @id = floor(@id) and @id >= 0"/>
    <assert test="@channel = 'web' or @channel = 'app' or @channel = 'shop'"/>
    <assert test="translate(placed, '0123456789', '9999999999') = '9999-99-99'"/>
    <assert test="not(shipped) or translate(shipped, '-', '') >= translate(placed, '-', '')"/>
    <assert test="round(100 * total) = round(100 * sum(line/amount)) and total >= 0 and 100000 >= total"/>
  </rule>
  <rule context="line">
    <assert test="@sku and @qty and count(@*) = 2 and count(price) = 1 and count(amount) = 1 and count(*) = 2"/>
    <assert test="key('product', @sku)"/>
    <assert test="@qty = floor(@qty) and @qty >= 1 and 8 >= @qty and price >= 0 and 200 >= price"/>
    <assert test="round(100 * amount) = round(100 * @qty * price) and amount >= 0 and 2000 >= amount"/>
  </rule>
  <rule context="customer"><assert test="count(name) = 1 and count(city) = 1 and count(*) = 2 and not(@*)"/></rule>
</pattern></schema>"""


def _order(generator):
    """All but its id."""
    placed, lines, total = date(2024, 1, 1) + timedelta(generator.randrange(365)), "", 0
    for product in generator.sample(range(PRODUCTS), generator.randrange(1, 7)):
        qty, price = generator.randrange(1, 9), 100 + product * 7919 % 9900
        total += qty * price
        figures = f"<price>{price / 100:.2f}</price><amount>{qty * price / 100:.2f}</amount>"
        lines += f'    <line sku="P{product:05}" qty="{qty}">{figures}</line>\n'
    shipped = f"<shipped>{placed + timedelta(generator.randrange(9))}</shipped>" * (generator.random() < 0.7)
    return (
        f'" channel="{generator.choice(["web", "app", "shop"])}">\n    <placed>{placed}</placed>{shipped}\n'
        f"    <customer><name>Customer {generator.randrange(99999)}</name>"
        f"<city>Town {generator.randrange(500)}</city></customer>\n"
        f"{lines}    <total>{total / 100:.2f}</total>\n  </order>\n"
    )


def write_orders(path, megabytes):
    """Every order has a key, and each of its lines a reference."""
    generator = random.Random(1)
    orders, number = [_order(generator) for _ in range(50_000)], 0
    with path.open("w") as file:
        file.write("<shop>\n")
        file.writelines(f'  <product sku="P{product:05}"/>\n' for product in range(PRODUCTS))
        while file.tell() < megabytes * 1e6:
            file.writelines(f'  <order id="{number + n}{own}' for n, own in enumerate(generator.sample(orders, 1000)))
            number += 1000
        file.write("</shop>\n")
    return path


def _learnt(folder, megabytes=MEGABYTES):
    """The contract is from a smaller file of the same kind."""
    history = write_orders(folder / "history.xml", 5)
    subprocess.run([XARFRAME, "learn", history, "-q", "--overwrite", "-o", folder / "contract.yaml"], check=True)
    source = write_orders(folder / "data.xml", megabytes)
    return source, [XARFRAME, "check", "-q", folder / "contract.yaml", source]


def _trang():
    return shutil.which("trang") or sys.exit("trang is not installed.")


def learn_against_trang(folder):
    """Orders with lines, a key and a reference. trang learns only their structure and types."""
    source, _ = _learnt(folder)
    ours = measure_process([XARFRAME, "learn", source, "-q", "--overwrite", "-o", folder / "contract.yaml"], 2)
    yield Row(f"{MEGABYTES:g} MB", ours, measure_process([_trang(), source, folder / "schema.xsd"], 2))


def check_against_validation(folder):
    """The learnt contract, against streaming validation with the schema that trang learnt."""
    source, check = _learnt(folder)
    subprocess.run([_trang(), folder / "history.xml", folder / "schema.xsd"], check=True)
    theirs = measure_process([sys.executable, VALIDATE, folder / "schema.xsd", source, "order"], 1)
    yield Row(f"{MEGABYTES:g} MB", measure_process(check, 2), theirs)


def check_against_schematron(folder):
    """The learnt contract, against the same assertions in Schematron, without the dependency and the formats."""
    source, check = _learnt(folder)
    (folder / "rules.sch").write_text(SCHEMATRON)
    theirs = measure_process([sys.executable, VALIDATE, folder / "rules.sch", source, "order"], 1)
    yield Row(f"{MEGABYTES:g} MB", measure_process(check, 2), theirs)


def tenfold(folder):
    """`check` with a key and a reference, on the whole input against a tenth of it."""
    costs = [measure_process(_learnt(folder, size)[1], 1) for size in (MEGABYTES, MEGABYTES / 10)]
    yield Row(f"{MEGABYTES:g} MB", *costs)
