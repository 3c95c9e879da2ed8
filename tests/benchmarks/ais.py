"""AIS at its defaults against the exact log Z of trained models, and against a
published one.
"""

import os
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import row
from rbmlib import RBM, datasets, reconstruction_error, train_rbm
from rbmlib.likelihood import ais_log_partition, exact_log_partition, log_likelihood


def report(name, rbm, X, test, log_z, seed=0):
    start = time.perf_counter()
    ais = ais_log_partition(rbm, X, seed=seed, progress=False)
    seconds, estimate = (
        time.perf_counter() - start,
        "{:.2f} ({:.2f} to {:.2f})".format(ais.value, *ais.interval),
    )
    scores = f"{log_likelihood(rbm, test, log_z):.2f}", reconstruction_error(rbm, test)
    row(name, f"{log_z:.2f}", estimate, round(seconds), *scores)


if __name__ == "__main__":
    digits = datasets.load_mnist()
    X, test = digits.train_images > 0.5, digits.test_images > 0.5
    row(
        "Model",
        "log Z",
        "AIS (interval)",
        "Seconds",
        "Log-likelihood",
        "Reconstruction error",
    )
    for method, epochs in [
        ("mean-field", 2),
        ("mean-field", 30),
        ("cd", 2),
        ("cd", 30),
        ("pcd", 30),
    ]:
        rbm = train_rbm(X, 16, method=method, epochs=epochs, progress=False)
        report(
            f"16 units, {method}, {epochs} epochs",
            rbm,
            X,
            test,
            exact_log_partition(rbm, progress=False),
        )
    if folder := os.environ.get("RBMLIB_REFERENCE_DATA"):
        data = np.load(Path(folder, "rbm_cd25_500.npz"))
        rbm = RBM(data["weights"], data["visible_bias"], data["hidden_bias"])
        for seed in range(3):
            report(
                f"500 units, CD-25, seed {seed}",
                rbm,
                data["test_images"],
                data["test_images"],
                451.28,
                seed,
            )
