"""The capture event, which we add to our copy of every trajectory."""

from grading.records.atif import Document
from grading.records.configs import ModelConfig
from grading.records.episodes import Candidate

__all__ = ["CAPTURE", "Document", "captured_digest", "empty_trajectory", "with_capture"]

CAPTURE = "simrepair_capture"
"""The key, under the last step's `extra`, of who captured the submission and what its digests are."""


def empty_trajectory(config: ModelConfig, session_id: str) -> Document:
    agent = {"name": config.model, "version": "unknown"}
    return {"schema_version": "ATIF-v1.7", "session_id": session_id, "agent": agent, "steps": []}


def with_capture(trajectory: Document, candidate: Candidate | None, captured_by: str) -> Document:
    """Append the step that ties the captured bytes to the run, marked with who added it."""
    capture = {
        "captured_by": captured_by,
        "package_digest": candidate.package.digest if candidate else None,
        "archive_sha256": candidate.archive.sha256 if candidate and candidate.archive else None,
    }
    step = {
        "step_id": len(trajectory["steps"]) + 1,
        "source": "system",
        "message": _announce(candidate),
        "extra": {CAPTURE: capture},
    }
    return {**trajectory, "steps": [*trajectory["steps"], step]}


def captured_digest(trajectory: Document) -> str | None:
    """The package digest in the last step's capture event. Raises `LookupError` if there is no such event."""
    digest: str | None = trajectory["steps"][-1]["extra"][CAPTURE]["package_digest"]
    return digest


def _announce(candidate: Candidate | None) -> str:
    if candidate is None:
        return "Nothing was submitted."
    count = len(candidate.package.files)
    return f"Captured {count:,} {'file' if count == 1 else 'files'}."
