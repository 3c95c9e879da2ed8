"""Running a class's notebooks: which of them, and in what sandbox."""
