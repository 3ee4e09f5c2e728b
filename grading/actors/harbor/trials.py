"""What a Harbor job's folder says of each trial, however the trial ended and whichever Harbor wrote it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from grading.dataset.files import DatasetFiles
from grading.records.atif import Document, Dollars, Tokens, strict_json
from grading.records.episodes import EpisodeStatus
from grading.records.errors import BadInputError
from grading.records.package import is_litter
from grading.records.transcripts import time_of

T = TypeVar("T")

_ENDINGS = {
    EpisodeStatus.TIMED_OUT: "AgentTimeoutError",
    EpisodeStatus.BUDGET_SPENT: "BudgetExceededError",
    # The agent finished, and Harbor's run of the verifier failed. Ours grades the candidate anyway.
    EpisodeStatus.COMPLETED: """VerifierTimeoutError RewardFileNotFoundError RewardFileEmptyError
        VerifierOutputParseError AddTestsDirError DownloadVerifierDirError RegradeError""",
    # A person or the infrastructure stopped it: missing, and never held against the model.
    EpisodeStatus.INTERRUPTED: """CancelledError KeyboardInterrupt EnvironmentStartTimeoutError
        SandboxBuildFailedError AgentSetupTimeoutError HealthcheckError SandboxLikelyOutOfMemoryError
        MemoryLimitExceededError SSHAccessError GKEExecStreamClosedError GKEPodNotFoundError
        RuntimeRequestError ServiceOperationsUnsupportedError VercelScopeError DspyImportError
        MissingExtraError""",
    EpisodeStatus.PROVIDER_ERROR: """ApiError ApiRateLimitError ApiInternalServerError ApiOverloadedError
        ApiConnectionClosedError ApiResponseStalledError UnknownApiError NetworkConnectionError
        ApiConnectionError ApiUsageLimitError RateLimitError InternalServerError ServiceUnavailableError
        APIConnectionError APIError Timeout UnsupportedModelParametersError BadRequestError
        UnprocessableEntityError UnsupportedParamsError APIResponseValidationError AgentAuthenticationError
        ModelNotFoundError ApiProviderResourceNotFoundError AuthenticationError PermissionDeniedError
        NotFoundError""",
}
_STATUS_OF_EXCEPTION = {name: status for status, names in _ENDINGS.items() for name in names.split()}


class TrialConfig(Struct):
    trial_name: str
    job_id: str | None = None
    task: object = None
    agent: Document = {}
    environment: Document = {}
    timeout_multiplier: float = 1.0
    agent_timeout_multiplier: float | None = None
    extra_instructions: list[str] = []
    extra_instruction_paths: list[str] = []
    source_trial: object = None


class AgentInfo(Struct):
    name: str = ""
    version: str | None = None


class AgentResult(Struct):
    n_input_tokens: Tokens | None = None
    n_cache_tokens: Tokens | None = None
    n_output_tokens: Tokens | None = None
    cost_usd: Dollars | None = None


class _Rewards(Struct):
    rewards: dict[str, float | None] | None = None


class _Exception(Struct):
    exception_type: str
    exception_message: str = ""


class _Timing(Struct):
    started_at: str | None = None
    finished_at: str | None = None


class TrialResult(_Timing):
    id: str | None = None
    config: TrialConfig | None = None
    task_checksum: str | None = None
    agent_info: AgentInfo = msgspec.field(default_factory=AgentInfo)
    agent_result: AgentResult | None = None
    agent_execution: _Timing | None = None
    verifier_result: _Rewards | None = None
    exception_info: _Exception | None = None


class _LockedTask(Struct):
    digest: str


class _Lock(Struct):
    task: _LockedTask


class _Collected(Struct):
    source: str
    destination: str


@dataclass(frozen=True)
class Trial:
    folder: Path
    config: TrialConfig
    result: TrialResult | None
    """None if Harbor was killed before it wrote one whole."""
    task_digest: str | None
    """None in jobs from before Harbor wrote `lock.json`."""

    @property
    def trial_id(self) -> str:
        """A trial that was still running when it was first imported comes in again once it has a result."""
        if self.result and self.result.id:
            return self.result.id
        return f"{self.config.job_id or ''}/{self.config.trial_name}"

    @property
    def agent_name(self) -> str:
        """Harbor leaves out what is at its default, and the default agent is the oracle."""
        return str(self.config.agent.get("import_path") or self.config.agent.get("name") or "oracle")

    @property
    def is_oracle(self) -> bool:
        reported = self.result.agent_info.name if self.result else None
        return "oracle" in (self.agent_name, reported) or self.agent_name.startswith("harbor.agents.oracle")

    @property
    def reward(self) -> float | None:
        rewards = (self.result and self.result.verifier_result and self.result.verifier_result.rewards) or {}
        return rewards.get("reward", rewards.get("objective"))

    @property
    def times(self) -> tuple[datetime | None, datetime | None]:
        timing = (self.result and self.result.agent_execution) or self.result or _Timing()
        return time_of(timing.started_at), time_of(timing.finished_at)

    def ending(self) -> tuple[EpisodeStatus, str | None]:
        if self.result is None:
            return EpisodeStatus.INTERRUPTED, "Harbor wrote no result: it was killed, or was still running."
        if (exception := self.result.exception_info) is None:
            return EpisodeStatus.COMPLETED, None
        otherwise = EpisodeStatus.CRASHED if self.result.agent_execution else EpisodeStatus.INTERRUPTED
        detail = f"{exception.exception_type}: {exception.exception_message}".removesuffix(": ")
        return _STATUS_OF_EXCEPTION.get(exception.exception_type, otherwise), detail

    def collected(self, source: str) -> Path | None:
        """Where Harbor put a folder of the agent's. Older versions keep only its last name."""
        manifest = _read(self.folder, "artifacts/manifest.json", list[_Collected]) or []
        listed = [entry.destination for entry in manifest if entry.source == source]
        for path in (*listed, f"artifacts{source}", f"artifacts/{source.rpartition('/')[2]}"):
            folder = self.folder / path
            if path.startswith("artifacts/") and folder.is_dir() and folder.resolve() == folder:
                return folder
        return None


@dataclass(frozen=True)
class Unplaced:
    name: str
    reason: str


def read_trials(path: Path) -> Iterator[Trial | Unplaced]:
    """`path` is a job, a folder of jobs, or one trial."""
    if not path.is_dir():
        raise BadInputError(
            f"{path} is not a folder. Give the job's folder, such as jobs/2027-01-02__10-00-00."
        )
    folders = list(_trial_folders(path.resolve(), depth=2))
    if not folders:
        raise BadInputError(f"{path} holds no Harbor trial.")
    for folder in folders:
        try:
            yield _trial(folder)
        except BadInputError as error:
            yield Unplaced(folder.name, str(error))


def _trial(folder: Path) -> Trial:
    result, lock = _read(folder, "result.json", TrialResult), _read(folder, "lock.json", _Lock)
    config = _read(folder, "config.json", TrialConfig) or (result and result.config)
    if not config:
        raise BadInputError("its config.json is missing or cut short, and so is its result.json")
    return Trial(folder, config, result, lock.task.digest.removeprefix("sha256:") if lock else None)


def _trial_folders(folder: Path, depth: int) -> Iterator[Path]:
    if any((folder / mark).exists() for mark in ("trial.log", "agent", "verifier")) or _names_a_trial(folder):
        yield folder
    elif depth:
        for child in sorted(folder.iterdir()):
            if child.is_dir() and not child.is_symlink() and not is_litter(child.name):
                yield from _trial_folders(child, depth - 1)


def _names_a_trial(folder: Path) -> bool:
    with suppress(BadInputError):  # A job's config.json has another shape.
        return _read(folder, "config.json", TrialConfig) is not None
    return False


def _read(folder: Path, path: str, kind: type[T]) -> T | None:
    """None for a file that a kill left missing or cut short. A whole one of another shape is an error."""
    if not (folder / path).exists():
        return None
    try:
        data = strict_json(DatasetFiles(folder).read(path))
    except (ValueError, RecursionError):
        return None
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInputError(f"its {path} is not as Harbor writes it: {error}") from error
