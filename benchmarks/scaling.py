"""How time and memory grow with the input."""

import json
import resource

from documents import ORDERS, ROWS
from harness import Row
from whole_process import mine

CAP_BYTES = 1_500_000_000
SMALL, LARGE = 200, 2000


def capped(shape, folder, megabytes):
    spec = shape.spec(shape.write(folder / "data.xml", megabytes)) | {"mine": {"apriori": {"min_support": 0.001}}}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    return mine(
        folder / "spec.yaml",
        folder,
        repeats=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES,) * 2),
    )


def tenfold(folder):
    """The whole `xarframe mine` process on 2,000 MB against 200 MB, with its data segment capped at 1.5 GB."""
    for case, shape in (("Nested elements", ORDERS), ("Attribute rows", ROWS)):
        small, large = (capped(shape, folder, megabytes) for megabytes in (SMALL, LARGE))
        yield Row(case, large, small, f"{(large.peak - small.peak) / 1e6 / (LARGE - SMALL):.2f} MB per added MB")
