"""The tables that the course adds to nbgrader's gradebook. Each row holds JSON."""

import json
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sql

from rbmcourse.errors import CourseError

T = TypeVar("T")
TABLES = sql.MetaData()

FORMAT = sql.Table(
    "rbmcourse_format", TABLES, sql.Column("number", sql.Integer, primary_key=True)
)
ASSIGNMENTS = sql.Table(  # In the order in which work first came in for them.
    "rbmcourse_assignment",
    TABLES,
    sql.Column("place", sql.Integer, primary_key=True),
    sql.Column("assignment", sql.String(128), unique=True),
)
OPTIONS = sql.Table(
    "rbmcourse_options",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("facts", sql.Text, nullable=False),
)
QUESTIONS = sql.Table(
    "rbmcourse_question",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("id", sql.String(128), primary_key=True),
    sql.Column("place", sql.Integer),  # None once it has been dropped.
    sql.Column("facts", sql.Text, nullable=False),
)
SUBMISSION_RECORDS = sql.Table(
    "rbmcourse_dossier",  # The name that stored gradebooks have.
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(256), primary_key=True),
    sql.Column("facts", sql.Text, nullable=False),
)
EDITS = sql.Table(  # Rows are added, and never changed or deleted.
    "rbmcourse_edit",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    # "" for an edit of a question.
    sql.Column("student", sql.String(256), primary_key=True),
    sql.Column("id", sql.String(32), primary_key=True),
    sql.Column("facts", sql.Text, nullable=False),
)
SHOWN = sql.Table(  # What formgrader was last given to show.
    "rbmcourse_shown",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(256), primary_key=True),
    sql.Column("facts", sql.Text, nullable=False),
)


def encode(value: object) -> str:
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return text.encode(errors="replace").decode()  # Half an emoji cannot be stored.


def decode(row: Any, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(row.facts, type=kind)
    except msgspec.DecodeError as error:
        whose = getattr(row, "student", "") or "a question"
        raise CourseError(
            f"The gradebook's record of {whose} in {row.assignment} is damaged "
            f"({error}). Restore a copy from course/backups."
        ) from None


def find(db: Any, table: sql.Table, **key: Any) -> Any:
    return db.execute(table.select().filter_by(**key)).first()


def ensure(db: Any, table: sql.Table, key: dict[str, Any], **initial: Any) -> Any:
    """The row with this key, which is made if there is none."""
    if row := find(db, table, **key):
        return row
    db.execute(table.insert(), key | initial)
    return find(db, table, **key)


def write(
    db: Any, table: sql.Table, row: Any, key: dict[str, Any], **values: Any
) -> None:
    """Write `values` to `row`, or to a new row with this `key`."""
    if row is None:
        db.execute(table.insert(), key | values)
    elif any(getattr(row, column) != value for column, value in values.items()):
        db.execute(table.update().filter_by(**key), values)
