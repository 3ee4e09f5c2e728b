"""Damaging, repairing and re-authoring a flattened copy of a package."""
