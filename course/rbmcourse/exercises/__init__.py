"""The exercises: inputs, known mistakes and hints.

Each module here lists its own in `EXERCISES`.
"""
