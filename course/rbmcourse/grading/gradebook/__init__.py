"""Storing the facts, in nbgrader's database. Nothing else writes to it."""
