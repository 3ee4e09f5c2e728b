"""The packages that the site shows, and the GLB that is cached for each."""

import gzip
from pathlib import Path

from django.conf import settings

from gallery.models import Episode, Revision
from gallery.served import served_dataset
from grading.dataset import layout
from grading.dataset.atomic import write_file
from grading.gltf.glb import CONVERTER_VERSION, scene_to_glb
from grading.records.base import Manifest, Record
from grading.records.digests import canonical_hash
from grading.records.errors import PackageError
from grading.records.limits import current_limits
from grading.records.package import Package
from grading.render.picture import picture_side
from grading.render.survey import survey
from grading.usd.scenes import read_scene, reader_digest


class StoredPackage(Record):
    """A package inside the dataset."""

    folder: str
    manifest: Manifest
    name: str
    """What to call it in a download."""

    def checked(self) -> Package:
        return served_dataset().files.package(self.folder, self.manifest)

    @property
    def model_key(self) -> str:
        limits = current_limits().as_settings()  # A refusal is cached too, and a higher limit may lift it.
        return canonical_hash([self.manifest.digest, reader_digest(), CONVERTER_VERSION, limits])

    def model_path(self, suffix: str) -> Path:
        """`.glb` with its compressed copy `.glb.gz` and its `.front`, or `.refused` with the reason."""
        state: Path = settings.STATE
        return state / "cache" / "models" / f"{self.model_key}{suffix}"

    @property
    def is_converted(self) -> bool:
        return self.model_path(".glb").exists() or self.model_path(".refused").exists()

    def convert(self) -> None:
        try:
            scene = read_scene(self.checked(), served_dataset().cache)
            glb = scene_to_glb(scene)
        except PackageError as error:
            write_file(self.model_path(".refused"), str(error).encode())
        else:
            write_file(
                self.model_path(".front"), str(picture_side(scene, survey(scene)).azimuth_deg).encode()
            )
            write_file(self.model_path(".glb.gz"), gzip.compress(glb, compresslevel=4, mtime=0))
            write_file(self.model_path(".glb"), glb)


def input_of(revision: Revision) -> StoredPackage:
    task = revision.record
    folder = f"{layout.task_folder(task)}/{layout.PACKAGE}"
    return StoredPackage(folder=folder, manifest=task.package, name=f"{task.case_id}-input")


def reference_of(revision: Revision) -> StoredPackage | None:
    task = revision.record
    manifest = served_dataset().verifier(task).reference
    folder = f"{layout.reference_folder(task)}/{layout.PACKAGE}"
    return (
        StoredPackage(folder=folder, manifest=manifest, name=f"{task.case_id}-reference")
        if manifest
        else None
    )


def candidate_of(episode: Episode) -> StoredPackage | None:
    if (candidate := episode.record.candidate) is None:
        return None
    folder = f"{episode.folder}/{layout.CANDIDATE_PACKAGE}"
    return StoredPackage(folder=folder, manifest=candidate.package, name=f"{episode.pk}-candidate")
