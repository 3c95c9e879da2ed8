"""From the gradebook to spreadsheets, feedback pages and the class report."""
