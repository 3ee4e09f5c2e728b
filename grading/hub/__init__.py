"""Datasets to and from Hugging Face."""
