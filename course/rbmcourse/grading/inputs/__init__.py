"""Reading what a teacher gives: downloads, rosters, marks and exceptions."""
