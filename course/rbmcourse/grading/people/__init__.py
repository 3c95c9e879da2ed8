"""From a grade for each submission to a grade for each person: the roster, groups, and other assignments."""
