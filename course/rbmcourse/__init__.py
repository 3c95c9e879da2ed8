"""The course around rbmlib: checks for students, grading for instructors, and the command for both."""
