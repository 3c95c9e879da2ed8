"""An RBM that make_trained_rbm.py trained for far longer than a lesson can wait."""

from pathlib import Path

import numpy as np

from rbmlib.rbm import RBM

TRAINED_RBM = Path(__file__).with_name("trained_rbm.npz")


def load_trained_rbm() -> RBM:
    """500 units, after 100 passes of PCD over all of MNIST in black and white."""
    with np.load(TRAINED_RBM) as arrays:
        return RBM(**{name: arrays[name].astype(np.float32) for name in arrays})
