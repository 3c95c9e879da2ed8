"""Step 5. From the records to tables and pages. All the English about a submission is here."""
