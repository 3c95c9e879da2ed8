"""Moving a teacher's course folder to the lessons' new names."""

from collections.abc import Iterator
from pathlib import Path

from rbmcourse import kit
from rbmcourse.course_folder import giving
from rbmcourse.course_folder.settings import WEEKS
from rbmcourse.lesson_names import NEW_NAMES, renamed
from rbmcourse.notebook import moved


def rename_lessons(root: Path) -> Iterator[str]:
    has_renamed = False
    for name in NEW_NAMES.values():
        path = root / "notebooks" / f"{name}.ipynb"
        if old := moved.under_old_name(path):
            old.rename(path)
            has_renamed = True
            yield f"notebooks/{old.name} is now {path.name}."
    if has_renamed:
        yield (
            f"The kit's plan now has {len(WEEKS)} weeks, which changes what --weeks "
            "gives unless you set c.Course.weeks. If you set it, a new lesson goes out "
            "only once you add it there."
        )


def rename_mentions(root: Path, backups: Path) -> Iterator[str]:
    """Change the old names in the teacher's plan, slides, syllabus and lessons."""
    lessons = giving.lessons(root)
    present = {path.stem for path in lessons}
    names = {
        old: new
        for old, new in NEW_NAMES.items()
        if new in present and old not in present
    }
    texts = [path for path in kit.teaching_files(root) if path.suffix == ".md"]
    for path in (root / kit.CONFIG, *texts, *lessons):
        # The names are ASCII, and Latin-1 gives any other byte back unchanged.
        before = path.read_bytes().decode("latin-1")
        after = renamed(before, names)
        if after != before:
            place = path.relative_to(root).as_posix()
            kit.copy_missing(path, backups / place)
            kit.put(path, after.encode("latin-1"))
            yield f"{place}: it now has the lessons' new names."
