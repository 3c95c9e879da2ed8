"""From facts to grades. Nothing here opens a file. Start reading at term.py."""
