"""The state folder: database, cache, queue and secret key, all outside the dataset."""

import os
from pathlib import Path

from platformdirs import user_data_path

from grading.records.digests import sha256_of


def state_folder(dataset: Path) -> Path:
    if chosen := os.environ.get("SIMREPAIR_STATE"):
        return Path(chosen).absolute()
    location = dataset.resolve()
    return user_data_path("simrepair") / f"{location.name}-{sha256_of(os.fsencode(location))[:12]}"
