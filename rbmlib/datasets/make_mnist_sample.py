"""Rebuild the shipped sample from the four archives.

python -m rbmlib.datasets.make_mnist_sample FOLDER
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from rbmlib.datasets.mnist import SAMPLE, load_mnist

CREDIT = (
    "The first 10,000 training and 1,000 test images of "
    "the MNIST database, by Yann LeCun, Corinna Cortes "
    "and Christopher J. C. "
    "Burges, who derived it from NIST's Special Databases 1 and 3."
)


def write_sample(folder: Path, path: Path = SAMPLE) -> None:
    arrays: dict[str, Any] = {
        name: np.rint(255 * array if "images" in name else array).astype(np.uint8)
        for name, array in vars(load_mnist(folder=folder)).items()
    }
    np.savez_compressed(path, credit=CREDIT, **arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_sample(parser.parse_args().folder)
