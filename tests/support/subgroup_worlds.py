"""Records for subgroups: pure noise, noise that records share, and planted effects."""

import numpy as np

import xarframe

TARGETS = {
    "normal": lambda draw, size: draw.normal(size=size).round(3),
    "skewed": lambda draw, size: draw.lognormal(0, 2, size).round(3),
    "rare": lambda draw, size: (draw.random(size) < 0.03).astype(int),
}
NOISE = (*TARGETS, *(f"{kind} by {shared}" for shared in ("partner", "parent") for kind in TARGETS))


def elements(name, columns):
    rows = zip(*columns.values(), strict=True)
    return [f"<{name} " + " ".join(f'{key}="{value}"' for key, value in zip(columns, row, strict=True)) for row in rows]


def noise_columns(draw, size):
    return {
        "a": draw.integers(2, size=size),
        "b": draw.integers(5, size=size),
        "c": draw.zipf(1.5, size) % 40,
        "n": draw.integers(30, size=size),
        "x": draw.uniform(0, 1000, size).round(2),
    }


def fields_of(variable, names, prefix=""):
    return {
        prefix + name: {"value": f"{variable}/@{name}", **({"bins": "auto"} if name in "nxy" else {})} for name in names
    }


def document(columns):
    return ("<d>" + "".join(f"{start}/>\n" for start in elements("r", columns)) + "</d>").encode()


def flat(columns):
    return xarframe.load({"for": {"$r": "/d/r"}, "return": fields_of("$r", columns)}, document(columns))


def noise(kind, seed, size=1000, effect=0):
    return xarframe.load(*noise_world(kind, seed, size, effect))


def noise_world(kind, seed, size=1000, effect=0):
    """A spec and its document. No field tells of `y`, most of which may come from 40 shared partners or parents.

    With an `effect`, `y` is so much higher where the record's own `a` is 1.
    """
    draw, (target, _, shared) = np.random.default_rng(seed), kind.partition(" by ")
    columns = noise_columns(draw, size)
    if not shared:
        columns["y"] = TARGETS[target](draw, size)
        return {"for": {"$r": "/d/r"}, "return": fields_of("$r", columns)}, document(columns)
    owners, of_owner = np.sort(draw.zipf(1.2, size) % 40), noise_columns(draw, 40) | {"id": np.arange(40)}
    y = 3 * TARGETS[target](draw, 40)[owners] + TARGETS[target](draw, size) + effect * columns["a"]
    records = np.array([f"{start}/>" for start in elements("r", columns | {"y": y.round(3), "of": owners})])
    spec = {"for": {"$r": "//r"}, "return": fields_of("$r", "abcnxy")}
    if shared == "partner":
        body = "".join([*records, *(f"{start}/>" for start in elements("p", of_owner))])
        spec |= {"for": {"$r": "/d/r", "$p": "/d/p"}, "where": "$r/@of = $p/@id"}
    else:
        body = "".join(
            f"{start}>{''.join(records[owners == n])}</p>" for n, start in enumerate(elements("p", of_owner))
        )
    spec["return"] |= fields_of("$p" if shared == "partner" else "$r/..", "abn", "shared_")
    return spec, f"<d>{body}</d>".encode()
