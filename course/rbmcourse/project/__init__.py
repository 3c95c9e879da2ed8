"""The project: each student's own data, made from their e-mail address."""

from rbmcourse.project.addresses import generator_for
from rbmcourse.project.digits import my_digits
from rbmcourse.project.for_markers import reveal, summarise
from rbmcourse.project.pool import my_case

__all__ = ["generator_for", "my_case", "my_digits", "reveal", "summarise"]
