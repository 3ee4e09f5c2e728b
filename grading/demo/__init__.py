"""The demo dataset, built from our own code."""
