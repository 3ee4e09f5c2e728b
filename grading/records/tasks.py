"""A task revision: its public half, `task.json`, and its graders' half, `verifier.json`."""

from enum import StrEnum
from typing import Self

from pydantic import Field

from grading.records.base import Artifact, Digest, Manifest, Moment, Record, Slug
from grading.records.digests import canonical_hash, sha256_of
from grading.records.mechanisms import MechanismRequirements
from grading.records.objective import DefectFamily, RepairRequirements


class Suite(StrEnum):
    REPAIR = "repair"
    MECHANISM = "mechanism"


class Listing(Record):
    """How a task is catalogued. None of it is part of the revision."""

    title: str = Field(min_length=1, max_length=200)
    """The object's name."""
    category: str = Field(default="other", min_length=1, max_length=60)
    """The kind of object, such as `furniture`."""
    licence: str | None = Field(default=None, max_length=200)
    """The asset's licence. Null if the curator did not state it."""
    credit: str | None = None
    """Who made the asset, and where it comes from."""
    joint_types: tuple[str, ...] = ()
    """The types of joint that the broken input holds."""


class Verifier(Record):
    """`references/<case>/<revision>/verifier.json`: what a candidate is graded against."""

    version: int
    """Raised by any change to reader or criteria that moves a verdict."""
    reference: Manifest | None
    """The intact package, in `package/`. Null for a mechanism task, whose input is all that it has."""
    requirements: RepairRequirements | MechanismRequirements = Field(discriminator="suite")
    """Defects and tolerances, or a rubric's components and conditions."""


class Task(Record):
    """`gallery/<case>/<revision>/task.json`. It holds nothing of the reference, not even a digest."""

    case_id: Slug
    """The object's lineage, stable across revisions."""
    task_revision: Digest
    """The canonical hash of all that a solver sees and is graded on."""
    supersedes: Digest | None = None
    """The revision that this one replaces."""
    suite: Suite = Suite.REPAIR
    """Mechanism tasks are kept under `mechanisms/`, out of the gallery."""
    listing: Listing
    """Title, category, licence and credit."""
    defect_families: tuple[DefectFamily, ...] = ()
    """The kinds of defect to be found, without saying where."""
    brief: Artifact
    """The repair brief, in Markdown."""
    picture: Artifact
    """A render of exactly this package."""
    package: Manifest
    """The broken input, in `package/`."""
    created_at: Moment
    """When the revision was made."""

    def revision_under(self, verifier: Verifier, verifier_sha256: str) -> str:
        """The revision that this task's contents have, whatever `task_revision` claims."""
        return canonical_hash(
            {
                "case_id": self.case_id,
                "package": self.package.digest,
                "brief": self.brief.sha256,
                "picture": self.picture.sha256,
                "reference": verifier.reference.digest if verifier.reference else None,
                "verifier": verifier_sha256,
                "verifier_version": verifier.version,
            }
        )

    def identified(self, verifier: Verifier) -> Self:
        revision = self.revision_under(verifier, sha256_of(verifier.to_bytes()))
        return self.model_copy(update={"task_revision": revision})
