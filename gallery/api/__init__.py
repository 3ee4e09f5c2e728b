"""The read-only API: the pages' own queries, as JSON, CSV and JSON Lines."""
