"""The course around rbmlib: checks for students, and grading for instructors."""
