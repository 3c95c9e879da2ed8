"""A teacher's course folder: making it, adding to it, and keeping it up to date."""
