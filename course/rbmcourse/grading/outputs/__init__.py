"""Writing the results: tables, pages, the upload, and what the terminal shows."""
