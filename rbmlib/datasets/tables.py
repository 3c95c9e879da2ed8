"""Two real tables, which ship with the library."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rbmlib.inputs import Array

PARKINSONS_CSV = Path(__file__).with_name("parkinsons.csv")
TECATOR_CSV = Path(__file__).with_name("tecator.csv")


@dataclass(frozen=True, eq=False)
class Table:
    X: Array
    y: Array
    groups: Array | None  # Whose row each is.
    names: list[str]  # Of the columns of X.
    target: str  # The name of y.
    others: dict[str, Array] = field(default_factory=dict)  # Columns that are no input.
    notes: tuple[str, ...] = ()  # What was left out or recoded while reading.

    def __repr__(self) -> str:
        names = self.names
        if len(names) > 20:
            names = [*names[:8], "…", *names[-8:]]
        rows = f"{len(self.X):,} rows"
        if self.groups is not None:
            rows += f" in {len(set(self.groups)):,} groups"
        inputs = f"{len(self.names)} inputs: {', '.join(names)}"
        return "\n".join([f"{rows}. Target: {self.target}", inputs, *self.notes])


def load_parkinsons() -> Table:
    """5,875 voice recordings of 42 people, and a score of their symptoms at the time.

    From Athanasios Tsanas and Max Little (2009), UCI Machine Learning Repository,
    doi 10.24432/C5ZS3N, under CC BY 4.0. The file is unchanged. The scores are
    interpolated between a few visits to a clinic.
    """
    columns = _columns(PARKINSONS_CSV)
    people = columns.pop("subject#").astype(int)
    y = columns.pop("total_UPDRS")
    others = {name: columns.pop(name) for name in ("test_time", "motor_UPDRS")}
    X = np.column_stack(list(columns.values()))
    return Table(X, y, people, list(columns), "total_UPDRS", others)


def load_tecator() -> Table:
    """Near-infrared spectra of 215 samples of meat, and their fat in percent.

    Recorded on a Tecator Infratec Food and Feed Analyzer, at 100 wavelengths from 850
    to 1,050 nm. They are in the public domain, provided that tecator_permission.txt,
    which lies beside this file, goes with them. 22 rows repeat an earlier one, and
    share its group.
    """
    columns = _columns(TECATOR_CSV)
    y = columns.pop("fat")
    others = {name: columns.pop(name) for name in ("water", "protein")}
    X = np.column_stack(list(columns.values()))
    _, first, sample = np.unique(X, axis=0, return_index=True, return_inverse=True)
    names = [f"{wavelength:.0f} nm" for wavelength in np.linspace(850, 1050, 100)]
    return Table(X, y, first[sample.ravel()], names, "fat", others)


def _columns(path: Path) -> dict[str, Array]:
    header, *rows = path.read_text(encoding="utf-8").splitlines()
    numbers = np.loadtxt(rows, delimiter=",")
    return dict(zip(header.split(","), numbers.T.copy(), strict=True))
