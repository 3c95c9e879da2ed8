"""Run these from tests/, such as `python -m benchmarks.library`. docs/performance.md
has the figures.
"""
