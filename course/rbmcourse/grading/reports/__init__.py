"""Step 5. From the grades to tables and pages. The wording is all in this folder."""
