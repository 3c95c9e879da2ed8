"""From a grade for each submission to a grade for each person, using the roster."""
