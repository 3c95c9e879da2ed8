"""Refusing a save from a formgrader tab that shows an outdated mark or comment.

Formgrader sends back all that it loaded. So each grade and comment is given a version,
and a save is refused unless it has today's.
"""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from nbgrader.server_extensions.formgrader import apihandlers
from tornado import web

from rbmcourse.grading.edits import Edit, Field
from rbmcourse.grading.gradebook import view
from rbmcourse.grading.gradebook.schema import EDITS, SHOWN, decode, find
from rbmcourse.notebook.cells import digest

_VERSION = "rbmcourse_version"


def refuse_them() -> None:
    for kind in (api.Grade, api.Comment):
        kind.to_dict = _with_version(kind.to_dict)
    grades = apihandlers.GradeHandler
    comments = apihandlers.CommentHandler
    grades.put = _unless_stale(grades.put, api.Gradebook.find_grade_by_id)
    comments.put = _unless_stale(comments.put, api.Gradebook.find_comment_by_id)


def _version(row: api.Grade | api.Comment) -> str | None:
    """None in some other course, on the same server."""
    db: Any = sql.orm.object_session(row)
    if not sql.inspect(db.connection()).has_table(SHOWN.name):
        return None
    key = {"assignment": row.assignment.name, "student": row.student.id}
    stored = find(db, SHOWN, **key)
    page = decode(stored, view.Shown) if stored else view.Shown()
    edits = [decode(each, Edit) for each in db.execute(EDITS.select().filter_by(**key))]
    if isinstance(row, api.Comment):
        behind = view.version(page, edits, row.name, Field.COMMENT)
        return digest(behind, row.manual_comment or "")[:16]
    behind = view.version(page, edits, row.name, Field.MARK)
    return digest(behind, row.manual_score, row.extra_credit)[:16]


def _with_version(stock: Callable[[Any], dict[str, Any]]) -> Callable[[Any], Any]:
    def to_dict(row: Any) -> dict[str, Any]:
        version = _version(row)
        return stock(row) | ({_VERSION: version} if version else {})

    return to_dict


def _unless_stale(
    stock: Callable[[Any, str], None], find_row: Callable[[Any, str], Any]
) -> Callable[..., Any]:
    @web.authenticated
    def put(handler: Any, id: str) -> None:
        handler.gradebook.db.expire_all()  # `rbmcourse grade` is another process.
        try:
            row = find_row(handler.gradebook, id)
        except api.MissingEntry:
            raise web.HTTPError(404) from None
        loaded = (handler.get_json_body() or {}).get(_VERSION)
        # A script may not say what it had loaded. It can still fill an empty box.
        typed = row.manual_comment if isinstance(row, api.Comment) else row.manual_score
        is_harmless = loaded is None and typed in (None, "")
        if _version(row) not in (None, loaded) and not is_harmless:
            raise web.HTTPError(409, "This has changed since the page was loaded.")
        stock(handler, id)

    return put
