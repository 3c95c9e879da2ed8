"""What cross-validation found, and how that reads when it is printed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rbmlib.inputs import Array

if TYPE_CHECKING:
    from rbmlib.ridge import Ridge


def mean_and_margin(by_fold: Array, folds: list[Array]) -> tuple[Array, Array]:
    """The mean over all rows, and two standard errors over the folds.

    The folds' models share most of their rows, so the margin is only a rough guide.
    """
    sizes = [fold.sum() for fold in folds]
    mean = np.average(by_fold, axis=0, weights=sizes)
    variance = np.average((by_fold - mean) ** 2, axis=0, weights=sizes)
    return mean, 2 * np.sqrt(variance / (len(folds) - 1))


@dataclass(frozen=True, eq=False)
class Score:
    """Mean squared errors on each fold, of a model and of guessing the mean."""

    fold_errors: Array
    fold_baselines: Array
    folds: list[Array]
    n_groups: int
    is_nested: bool = False  # Whether λ was chosen without the fold that scores it.

    @property
    def error(self) -> float:
        return float(mean_and_margin(self.fold_errors, self.folds)[0])

    @property
    def margin(self) -> float:
        return float(mean_and_margin(self.fold_errors, self.folds)[1])

    @property
    def baseline(self) -> float:
        return float(mean_and_margin(self.fold_baselines, self.folds)[0])

    @property
    def r_squared(self) -> float:
        """The share of the baseline's error that the model removes."""
        return 1 - self.error / self.baseline if self.baseline else 0.0

    @property
    def beats_baseline(self) -> bool:
        """By more than its margin. Hard folds are hard for both, so they are paired."""
        gains = self.fold_baselines - self.fold_errors
        gain, margin = mean_and_margin(gains, self.folds)
        return bool(gain > margin + 1e-9 * self.baseline)

    def __repr__(self) -> str:
        n_rows = len(self.folds[0])
        dealt = "as if each came from a new person or thing"
        if self.n_groups < n_rows:
            dealt = f"keeping each of {self.n_groups:,} groups whole"
        verdict = "beats" if self.beats_baseline else "does not clearly beat"
        lines = [
            f"{n_rows:,} rows in {len(self.folds)} shuffled folds, {dealt}.",
            f"Mean squared error: {self.error:.4g} ± {self.margin:.2g} "
            f"(root {self.error**0.5:.3g})",
            f"Baseline, guessing the mean: {self.baseline:.4g} "
            f"(root {self.baseline**0.5:.3g})",
            f"R² = {round(self.r_squared, 3) + 0:.3f}: ridge {verdict} the baseline.",
        ]
        if self.is_nested:
            lines.insert(0, "The estimate to report, with λ chosen anew for each fold.")
        return "\n".join(lines)


@dataclass(frozen=True, eq=False)
class Choice:
    """A model that is fitted on all the rows, and the evidence for its λ."""

    model: "Ridge"
    lams: Array
    errors: Array  # For each λ.
    margins: Array
    score: Score  # At the chosen λ.

    @property
    def lam(self) -> float:
        return self.model.lam

    @property
    def baseline(self) -> float:
        return self.score.baseline

    def __repr__(self) -> str:
        remark = ""
        if self.lam == self.lams[0]:
            remark = " That is no penalty to speak of: it is least squares."
        elif self.lam == self.lams[-1]:
            remark = " That leaves no weights to speak of: it guesses the mean."
        return f"λ = {self.lam:.3g}, for standardised inputs.{remark}\n{self.score}"
