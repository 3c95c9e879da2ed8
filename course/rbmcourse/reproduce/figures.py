"""Figures 3 to 9 of the paper.

Lines are means over the seeds, and bands their full range.
"""

import numpy as np
from matplotlib.figure import Figure

from rbmcourse.reproduce.experiments import Results
from rbmlib import find_plateau, plots

UNITS = "units in layer 1 (log scale)"
ERROR = "reconstruction error"
ENERGY = "induced energy"


def figures(results: Results, rate: float) -> dict[int, Figure]:
    sizes = results.protocol.sizes
    amounts = results.protocol.amounts
    errors = results.layer_one(rate)
    joint = results.joint(rate)
    few = amounts[0]
    h1 = find_plateau(sizes, errors.mean(axis=0))
    fresh = {f"{n:,} images": results.layer_one(rate, n) for n in amounts}
    energies = {
        f"{n:,} images": results.layer_one(rate, n, energy=True) for n in amounts
    }
    repeated = {
        f"{few:,} images × {n // few}": results.layer_one(rate, few, n // few)
        for n in amounts
    }
    second = {ERROR: joint[:, sizes.index(h1)]}
    drawn = {
        3: plots.curves(sizes, {ERROR: errors}, UNITS, ERROR),
        4: plots.curves(
            sizes, {ENERGY: results.layer_one(rate, energy=True)}, UNITS, ENERGY
        ),
        5: plots.curves(
            sizes, second, f"units in layer 2, over {h1} (log scale)", ERROR
        ),
        6: plots.error_map(sizes, joint.mean(axis=0), np.ptp(joint, axis=0) / 2),
        7: plots.curves(sizes, fresh, UNITS, ERROR),
        8: plots.curves(sizes, energies, UNITS, ENERGY),
        9: plots.panels(
            sizes,
            {f"{ERROR}, same images": repeated, f"{ERROR}, new images": fresh},
            UNITS,
        ),
    }
    drawn[9].axes[0].set_ylim(drawn[9].axes[1].get_ylim())
    for number, figure in drawn.items():
        caption = (
            f"Figure {number}. Learning rate {rate:g}; mean and range of "
            f"{len(results.seeds)} seeds"
        )
        figure.suptitle(caption, fontsize=10)
    return drawn
