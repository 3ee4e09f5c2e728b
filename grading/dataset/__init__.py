"""The dataset folder: reading it with digests checked, and adding to it atomically."""
