"""Step 3. From a notebook to an outcome for each question. It knows of no gradebook."""
