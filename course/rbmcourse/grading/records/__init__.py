"""Step 4. The gradebook and the course folder. Nothing else writes to either."""
