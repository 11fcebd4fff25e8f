"""Decision trees."""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import xarframe
from harness import Row, data_file, measure, require_equal
from tables import dataset_of, read_table

GENERATED_RECORDS = 1_000_000
GENERATED_VALUES = (2, 3, 3, 4, 4, 5, 6, 8, 10, 12)


def king_rook_king():
    pieces = ("white_king", "white_rook", "black_king")
    fields = {f"{piece}_{axis}": f"$p/{piece}/@{axis}" for piece in pieces for axis in ("file", "rank")}
    spec = {"for": {"$p": "/endgames/position"}, "return": fields | {"class": "$p/@outcome"}}
    return xarframe.load(spec, data_file("xml/king-rook-king.xml.gz"))


def generated():
    """Ten fields. Five of them decide among four classes, and one record in ten gets a random class."""
    random = np.random.default_rng(0)
    values = random.integers(GENERATED_VALUES, size=(GENERATED_RECORDS, len(GENERATED_VALUES)))
    classes = (values[:, 1] + values[:, 3] // 2 + (values[:, 5] > 1) * values[:, 0] + values[:, 8] // 4) % 4
    classes = np.where(random.random(len(classes)) < 0.1, random.integers(4, size=len(classes)), classes)
    names = [*(f"f{field}" for field in range(len(GENERATED_VALUES))), "class"]
    line = "<r " + " ".join(f'{name}="%d"' for name in names) + "/>"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "generated.xml")
        np.savetxt(path, np.column_stack([values, classes]), line, header="<d>", footer="</d>", comments="")
        return xarframe.load({"for": {"$r": "/d/r"}, "return": {name: f"$r/@{name}" for name in names}}, path)


def fit(features, classes):
    return measure(lambda: DecisionTreeClassifier(criterion="entropy", random_state=0).fit(features, classes))


def compare(name, dataset):
    ours, result = measure(lambda: dataset.mine("id3", target="class"), repeats=20)
    items = dataset.baskets.values.reshape(len(dataset), -1)
    is_class = dataset.items.fields[items[0]] == len(dataset.fields) - 1
    ordinal, classes = np.asfortranarray(items[:, ~is_class], np.float32), items[:, is_class].ravel()
    one_hot = np.asfortranarray(OneHotEncoder(sparse_output=False, dtype=np.float32).fit_transform(ordinal))
    encodings = {"ordinal": ordinal, "one-hot": one_hot}
    fits = {encoding: fit(features, classes) for encoding, features in encodings.items()}
    encoding = min(fits, key=lambda encoding: fits[encoding][0])
    theirs, model = fits[encoding]
    # Both trees are full, so both learn what can be learnt, but for the few nodes where no one field has a gain.
    our_share = result.rules["count"].to_numpy().sum() / len(dataset)
    require_equal(abs(our_share - model.score(encodings[encoding], classes)) < 0.01, True, name)
    return Row(f"{name}, {len(dataset):,} records", ours, theirs, f"{len(result.rules):,} leaves")


def full_trees(_folder):
    """From a loaded dataset to the result, against the fit of an entropy tree on ready arrays, in whichever encoding it
    fits faster. That tree splits in two, so it is not the same tree; the shares that both get right must agree."""
    yield compare("king-rook-king", king_rook_king())
    yield compare("generated", generated())


def pruned_trees(_folder):
    """From a loaded dataset with `bins: auto` to a pruned tree and its ten-fold accuracy, against the fit and
    `cross_val_score` of an entropy tree on ready arrays, with categories as numbers. That tree is not pruned, which
    would take it longer. The remark has both accuracies. The largest table comes first, so the kernels
    are loaded for all."""
    for name in ("adult", "credit-g", "diabetes", "glass", "iris"):
        yield _validated(name, read_table(name))


def _validated(name, frame):
    dataset, target = dataset_of(frame), frame.columns[-1]
    ours, result = measure(lambda: dataset.mine("id3", target=target, prune=True, folds=10), repeats=10, seconds=2)
    coded = frame.apply(lambda cells: cells if cells.dtype.kind in "if" else cells.factorize()[0])
    features, classes = np.asfortranarray(coded.iloc[:, :-1], np.float32), coded[target].to_numpy()

    def validate():
        model = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(features, classes)
        return cross_val_score(model, features, classes, cv=KFold(10, shuffle=True, random_state=0)).mean()

    theirs, accuracy = measure(validate, repeats=10, seconds=2)
    remark = f"{result.tables['validation']['accuracy'][0].as_py():.1%} and {accuracy:.1%}"
    return Row(f"{name}, {len(dataset):,} records", ours, theirs, remark)
