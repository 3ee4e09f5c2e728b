"""Trajectories in Harbor's Agent Trajectory Interchange Format (ATIF), and the capture event that we add."""

from typing import Any, TypeAlias

from grading.records.configs import ModelConfig
from grading.records.episodes import Candidate

Document: TypeAlias = dict[str, Any]
"""An ATIF file as parsed JSON. It is another project's format, so we carry keys that we do not know."""


def empty_trajectory(config: ModelConfig, session_id: str) -> Document:
    agent = {"name": config.model, "version": "unknown"}
    return {"schema_version": "ATIF-v1.7", "session_id": session_id, "agent": agent, "steps": []}


def with_capture(trajectory: Document, candidate: Candidate | None, captured_by: str) -> Document:
    """Append the step that ties the captured bytes to the run, marked with who added it."""
    capture = {"captured_by": captured_by, "package_digest": candidate.package.digest if candidate else None}
    step = {
        "step_id": len(trajectory["steps"]) + 1,
        "source": "system",
        "message": f"Captured {len(candidate.package.files)} files."
        if candidate
        else "Nothing was submitted.",
        "extra": {"simrepair_capture": capture},
    }
    return {**trajectory, "steps": [*trajectory["steps"], step]}


def captured_digest(trajectory: Document) -> str | None:
    """The package digest in the last step's capture event. Raises `LookupError` if there is no such event."""
    digest: str | None = trajectory["steps"][-1]["extra"]["simrepair_capture"]["package_digest"]
    return digest
