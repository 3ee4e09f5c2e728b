"""The dataset that this site serves."""

from functools import cache
from pathlib import Path

from django.conf import settings

from grading.dataset.folder import Dataset


def served_dataset() -> Dataset:
    return _opened(settings.DATASET)


@cache
def _opened(root: Path) -> Dataset:
    return Dataset(root)
