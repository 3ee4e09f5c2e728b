"""The Django app: an index of a dataset folder, and the pages, API and jobs on top of it."""
