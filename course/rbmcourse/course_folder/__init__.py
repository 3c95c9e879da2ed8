"""A teacher's course folder: its settings, masters, files and permissions."""
