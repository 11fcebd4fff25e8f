"""The public tables with numeric columns, as frames and as datasets. As a script, it prints the accuracy of id3."""

import csv
import gzip
from statistics import fmean

import pandas as pd

import xarframe
from harness import data_file


def read_table(name):
    """The class is the last column."""
    if name == "adult":
        return pd.read_csv(data_file("tables/adult.csv.gz"))
    with gzip.open(data_file(f"tables/{name}.arff.gz"), "rt") as file:
        lines = [line.strip() for line in file if line.strip() and line[0] != "%"]
    names = [line.split()[1].strip("'") for line in lines if line.lower().startswith("@attribute")]
    rows = csv.reader((line for line in lines if line[0] != "@"), quotechar="'")
    frame = pd.DataFrame(rows, columns=names)
    return frame.apply(lambda cells: pd.to_numeric(cells) if cells.str.fullmatch(r"[\d.]+").all() else cells)


def dataset_of(frame):
    return xarframe.Dataset.from_frame(frame, {name: {"bins": "auto"} for name in frame.select_dtypes("number")})


def main():
    for name in ("iris", "diabetes", "glass", "credit-g"):
        frame = read_table(name)
        shuffled = (dataset_of(frame.sample(frac=1, random_state=seed)) for seed in range(10))
        trees = [dataset.mine("id3", target=frame.columns[-1], prune=True, folds=10) for dataset in shuffled]
        print(f"{name}: {fmean(tree.tables['validation']['accuracy'][0].as_py() for tree in trees):.1%}")


if __name__ == "__main__":
    main()
