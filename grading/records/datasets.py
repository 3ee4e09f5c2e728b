"""Records about a dataset as a whole, and about where its tasks have been sent."""

from typing import Literal

from pydantic import Field, field_validator

from grading.records.base import Digest, Moment, Record, Slug
from grading.records.configs import Network


class DatasetInfo(Record):
    """`dataset.json`."""

    format: Literal[1] = 1
    """The version of the folder's layout and records."""
    title: str
    """Shown at the top of the gallery."""
    licence: str | None = None
    """Covers the records. Each task carries its own asset's licence."""

    @field_validator("format", mode="before")
    @classmethod
    def _not_newer(cls, number: object) -> object:
        if isinstance(number, int) and number > 1:
            raise ValueError(f"{number} is newer than this SimRepair reads. Upgrade it")
        return number


class Campaign(Record):
    """`results/<campaign>/campaign.json`: the accounting group that pays for its episodes."""

    campaign_id: Slug
    """Its name."""
    budget_usd: float | None = Field(default=None, ge=0)
    """What its episodes may cost in all. Null means no limit."""


class HarborExport(Record):
    """`exports/<revision>/<digest>.json`: one Harbor task that was written for a revision."""

    task_revision: Digest
    """The revision that was exported."""
    harbor_task_digest: Digest
    """Harbor's own digest of the task's folder."""
    harbor_checksum: Digest | None = None
    """The folder's `dirhash`, which is all that jobs of older Harbor versions record."""
    network: Network = Network.UNKNOWN
    """What the task lets the agent reach."""
    exported_at: Moment
    """When it was first written."""


class Publication(Record):
    """`publications/<commit>.json`: a commit on Hugging Face that holds some of this dataset's tasks."""

    repository: str
    """As `owner/name`."""
    hub_revision: Slug
    """The commit."""
    task_revisions: tuple[Digest, ...]
    """The revisions that it holds."""
    recorded_at: Moment
    """When it was published or pulled."""
