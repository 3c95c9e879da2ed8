"""`update --from`: a newer handout replaces the one that this code runs from."""

import runpy
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

import msgspec

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.workspace import manifest
from rbmcourse.workspace.folder import Workspace, place_in_workspace
from rbmcourse.workspace.manifest import Manifest, in_words
from rbmcourse.workspace.open_notebooks import refuse_if_open


def update_from(source: Path, workspace: Workspace) -> int:
    """Replace the code, let it update the workspace, and return its exit status."""
    workspace.must_exist()
    old = manifest.of(kit.ROOT)
    launcher = kit.ROOT / "course" / "launch.py"
    if old is None:
        raise CourseError(
            "This copy of the course is not an unzipped handout, so its code cannot be "
            "replaced. Unzip the new handout, and in its folder run: python "
            f'course/launch.py update "{workspace.folder}"'
        )
    new, files = _read(source)
    if new.course_id != old.course_id:
        raise CourseError(
            f"{source} is for the course {new.course_id}, and yours is {old.course_id}."
        )
    newest = max(old.made, workspace.origin.made or old.made)
    if new.made < newest:
        raise CourseError(
            f"{source} was made on {in_words(new.made)}, and you have a newer handout, "
            f"of {in_words(newest)}. It would undo corrections, so nothing was changed."
        )
    changed = {
        name
        for name in old.files | new.files
        if old.files.get(name) != new.files.get(name)
    }
    refuse_if_open([workspace.folder / place_in_workspace(name) for name in changed])

    _keep_edited_files(old, new, workspace)
    _stage(files)
    runpy.run_path(str(launcher))["finish_update"](kit.ROOT)
    print(f"The course is now the handout of {in_words(new.made)}.", flush=True)
    program = (
        [str(launcher)] if "requirements.txt" in changed else ["-P", "-m", "rbmcourse"]
    )
    return subprocess.call(
        [sys.executable, *program, "update", str(workspace.folder)], cwd=kit.ROOT
    )


def _read(source: Path) -> tuple[Manifest, dict[str, bytes]]:
    """From the zip, or from the folder that a browser has made of it."""
    try:
        top = source if source.is_dir() else zipfile.Path(source)
        folders = [
            folder
            for folder in (top, *top.iterdir())
            if (folder / kit.MANIFEST).is_file()
        ]
        if not folders:
            raise CourseError(f"{source} is not a handout, or it is older than yours.")
        listing = (folders[0] / kit.MANIFEST).read_bytes()
        found = manifest.parse(listing)
        for name in found.files:
            path = PureWindowsPath(name)  # It knows both separators.
            if path.anchor or ".." in path.parts or path.parts[0] == "workspace":
                raise CourseError(
                    f"{source} holds {name}, which no handout should. Nothing was "
                    "changed."
                )
        files = {name: (folders[0] / name).read_bytes() for name in found.files}
    except (zipfile.BadZipFile, zlib.error, msgspec.DecodeError, KeyError):
        raise CourseError(
            f"{source} is damaged, or is not a handout. Download it again."
        ) from None
    for name, content in files.items():
        if manifest.digest(content) != found.files[name]:
            raise CourseError(
                f"In {source}, {name} is not as your teacher made it. Download it "
                "again."
            )
    return found, files | {kit.MANIFEST: listing}


def _keep_edited_files(old: Manifest, new: Manifest, workspace: Workspace) -> None:
    """A student may have worked in the handout's own copy of a notebook."""
    backups = workspace.new_backup_folder()
    for name in old.files | new.files:
        path = kit.ROOT / name
        as_given = (old.files.get(name), new.files.get(name))
        if path.is_file() and manifest.digest(path.read_bytes()) not in as_given:
            copy = backups / "course_folder" / name
            kit.copy_missing(path, copy)
            print(f"You had changed {path}. Your version is now {copy}.")


def _stage(files: dict[str, bytes]) -> None:
    """Only a complete handout ever has the name that the launcher looks for."""
    draft = kit.ROOT / ".update_draft"
    staged = kit.ROOT / ".update"
    for folder in (draft, staged):
        shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        kit.put(draft / name, content)
    draft.rename(staged)
