"""The one exception that the command shows as a message, with no traceback."""


class CourseError(Exception):
    """Something that the user can put right. The message says how."""
