"""A course's settings. `c.Course` holds what makes it the teacher's own."""

from collections.abc import Mapping
from datetime import tzinfo
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import tz
from nbgrader.coursedir import CourseDirectory
from traitlets import Dict, Float, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from rbmcourse import kit
from rbmcourse.config_file import read_config
from rbmcourse.errors import CourseError

TITLE = "Choosing a model's capacity"
WEEKS = [
    ["00_start_here", "01_closed_form", "02_synthetic_validation"],
    ["03_polygons", "hw1_ridge"],
    ["04_real_data", "05_your_own_table", "hw4_project"],
    ["06_rbm_probabilities", "07_training", "hw2_rbm"],
    ["08_stacks_and_criteria", "09_choosing_the_topology", "10_amount_of_data"],
    ["11_judging_features", "hw3_topology"],
    ["12_backpropagation", "13_fine_tuning"],
    ["14_width", "15_capacity_today", "16_going_further"],
]


def is_file(name: str) -> bool:
    """Whether an entry of a week is a file's path, and not a notebook's name."""
    return "/" in name.replace("\\", "/")


T = TypeVar("T", bound=Configurable)


def checked(kind: type[T], config: Config) -> T:
    """An object with its settings. A misspelt one is refused: traitlets only warns."""
    known = sorted(kind.class_trait_names(config=True))
    for section in kind.section_names():
        for name, value in config.get(section, {}).items():
            if name not in known and not isinstance(value, Config):
                raise CourseError(
                    f"{kit.CONFIG} sets c.{section}.{name}, which does not exist. "
                    f"There are: {', '.join(known)}."
                )
    try:
        return kind(config=config)
    except (TraitError, ImportError) as error:
        raise CourseError(f"A setting in {kit.CONFIG} is wrong: {error}") from None


class Course(Configurable):
    title = Unicode(config=True, help="The course's name, as students see it.")
    teacher = Unicode(config=True)
    time_zone = Unicode(
        config=True, help="Such as America/Toronto. Otherwise this machine's."
    )
    weights = Dict(
        Float(min=0),
        Unicode(),
        config=True,
        help="Of each assignment in the total. Otherwise its points.",
    )
    weeks = List(
        List(Unicode()),
        config=True,
        help="Each week's lessons, assignments and files. Otherwise WEEKS.",
    )
    files = List(
        Unicode(), config=True, help="Files for students that no notebook names."
    )

    @classmethod
    def of(cls, config: Config) -> "Course":
        return checked(cls, config)

    @property
    def listed_files(self) -> list[str]:
        """Those in `files`, and those that a week names."""
        return [
            *self.files,
            *filter(is_file, (name for week in self.weeks for name in week)),
        ]

    @property
    def byline(self) -> str:
        """The title and the teacher, or whichever of them is set."""
        return " · ".join(filter(None, [self.title, self.teacher]))

    @property
    def zone(self) -> tzinfo:
        if not self.time_zone:
            return tz.tzlocal()
        try:
            return ZoneInfo(self.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise CourseError(
                f"c.Course.time_zone is {self.time_zone!r}. It should be a place such "
                "as 'America/Toronto', or 'UTC'."
            ) from None


def load_course(
    root: Path, options: Mapping[str, float | None] | None = None
) -> CourseDirectory:
    """Read the settings. Any `options` that are not None override c.ExecuteChecks."""
    config = read_config(root)
    for name, value in (options or {}).items():
        if value is not None:
            config.ExecuteChecks[name] = value
    return CourseDirectory(config=config)
