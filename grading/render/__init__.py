"""Trusted pictures of a Scene."""
