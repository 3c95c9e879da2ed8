"""Step 2. From the releases and a student's file to the notebook to run. It touches no file."""
