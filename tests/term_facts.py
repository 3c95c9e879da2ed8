"""Facts for a term, made by hand, for the tests that need no course folder."""

from zoneinfo import ZoneInfo

from traitlets.config import Config

from rbmcourse.grading.late_rule import ConfiguredRule, LatePenalty
from rbmcourse.grading.scoring.facts import AssignmentFacts, TermFacts
from rbmcourse.grading.scoring.options import Options
from rbmcourse.grading.scoring.term import Term
from rbmcourse.notebook.questions import Question


def assignment(name, work, roster=None, **options):
    """It has one autograded question, q, for 10 points."""
    questions = (Question("q", "q", 10, True),)
    return AssignmentFacts(name, questions, Options(**options), roster, work)


def term(*assignments, exceptions=()):
    names = tuple(each.name for each in assignments)
    rule = ConfiguredRule(
        Config({"AssignLatePenalties": {"plugin_class": LatePenalty}})
    )
    return Term(TermFacts(assignments, names, exceptions, ZoneInfo("UTC"), {}, rule))
