"""In a student's kernel: keeping the assignment's names and the student's apart.

If both use one name, a locked cell gets the assignment's `f`, or Python's `min`, and
the student's functions get the student's.
"""

import ast
import builtins
from collections.abc import Collection
from types import ModuleType
from typing import Any

from rbmcourse.checks.calling import Namespace

_ALIAS = "_given_"


class GivenNames(ast.NodeTransformer):
    """Rewrites a locked cell to use an alias for each name that the student rebound."""

    def __init__(self) -> None:
        # The modules and functions that locked cells have defined.
        self.provided: Namespace = {}
        # Those that the student has rebound, and builtins likewise.
        self.taken: Namespace = {}
        self._set_aside: Namespace = {}

    def protect(self, namespace: Namespace, asked_for: Collection[str]) -> None:
        """Make the aliases, except for names that the student was `asked_for`."""
        for name, value in self.provided.items():
            namespace.setdefault(name, value)
        self.taken = {}
        for name, value in (vars(builtins) | self.provided).items():
            rebound = namespace.get(name, value) is not value
            if rebound and name not in asked_for and not name.startswith("_"):
                self.taken[name] = namespace[_ALIAS + name] = value

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        nodes = list(ast.walk(cell))
        aliased = self.taken.keys() - set(map(_name_bound_by, nodes))
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in aliased:
                node.id = _ALIAS + node.id
        return cell

    def lend(self, namespace: Namespace, in_answers: Collection[str]) -> bool:
        """Undo slips such as `np = 5`, until `give_back`. Says if there were any."""
        for name, value in (vars(builtins) | self.provided).items():
            own = namespace.get(name, value)
            is_helper = name in in_answers and (
                callable(own) or isinstance(own, ModuleType)
            )
            if own is not value and not is_helper and not name.startswith("_"):
                self._set_aside[name] = own, value
                namespace[name] = value
        return bool(self._set_aside)

    def give_back(self, namespace: Namespace) -> None:
        for name, (own, lent) in self._set_aside.items():
            if namespace.get(name) is lent:
                namespace[name] = own
        self._set_aside = {}
        self.taken = {}


def _name_bound_by(node: Any) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    return getattr(node, "name", None)  # Of a function, a class or a caught exception.
