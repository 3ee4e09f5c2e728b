"""What a grader is handed, and where it leaves its evidence."""

from dataclasses import dataclass, field
from typing import TypedDict

from grading.dataset.cache import Cache
from grading.dataset.folder import Dataset
from grading.records.base import Artifact
from grading.records.digests import sha256_of
from grading.records.package import Package
from grading.records.tasks import Task, Verifier


class Binding(TypedDict):
    task_revision: str
    candidate_digest: str


@dataclass(frozen=True)
class Submission:
    """A candidate and its task, with every digest already checked."""

    task: Task
    verifier: Verifier
    brief: str
    broken: Package
    """The task's input: the damaged package, or a mechanism task's frames."""
    reference: Package | None
    """None only for a mechanism task."""
    candidate: Package
    cache: Cache
    unreadable: str | None = None
    """Why the submission is not a package, if that was already clear when it was captured."""
    actor_model: str | None = None
    """Only for flagging a judge that is the actor. It is never sent anywhere."""

    @classmethod
    def to(
        cls,
        dataset: Dataset,
        task: Task,
        candidate: Package,
        *,
        unreadable: str | None = None,
        actor_model: str | None = None,
    ) -> "Submission":
        verifier = dataset.verifier(task)
        reference = dataset.reference(task) if verifier.reference else None
        brief, broken = dataset.brief(task), dataset.broken(task)
        return cls(
            task, verifier, brief, broken, reference, candidate, dataset.cache, unreadable, actor_model
        )

    @property
    def binding(self) -> Binding:
        """The fields that tie a report to this submission."""
        return Binding(task_revision=self.task.task_revision, candidate_digest=self.candidate.digest)


@dataclass
class Evidence:
    """The files that back one report. They are named by digest, so a regrade never overwrites another's."""

    files: dict[str, bytes] = field(default_factory=dict)

    def keep(self, data: bytes, suffix: str) -> Artifact:
        artifact = Artifact.of(f"evidence/{sha256_of(data)[:32]}{suffix}", data)
        self.files[artifact.path] = data
        return artifact

    def artifacts(self) -> tuple[Artifact, ...]:
        return tuple(Artifact.of(path, data) for path, data in self.files.items())
