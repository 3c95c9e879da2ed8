"""Step 3. Running a notebook, for an outcome on each question."""
