"""From a student's file to the notebook to run. It touches no file."""
