"""Step 1. From a download and a roster to who handed in which notebook, and when."""
