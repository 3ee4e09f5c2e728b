"""Bringing the database into step with the dataset folder."""
