"""What campaigns and configurations have run and spent, added up from their tallies."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from gallery.models import Tally
from grading.records.episodes import EpisodeStatus


@dataclass
class Account:
    statuses: Counter[str] = field(default_factory=Counter)
    input_tokens: float | None = None
    output_tokens: float | None = None
    cost_usd: float | None = None
    unpriced: int = 0
    """Episodes whose cost is unknown, and so not in `cost_usd`."""

    @property
    def episodes(self) -> int:
        return self.statuses.total()

    @property
    def by_status(self) -> list[tuple[str, int]]:
        return [(status, self.statuses[status]) for status in EpisodeStatus if self.statuses[status]]

    @property
    def is_partly_priced(self) -> bool:
        return self.unpriced > 0 and self.cost_usd is not None

    def add(self, tally: Tally) -> None:
        self.statuses.update(tally.statuses)
        self.unpriced += tally.unpriced
        for amount in ("input_tokens", "output_tokens", "cost_usd"):
            if getattr(tally, amount) is not None:
                setattr(self, amount, (getattr(self, amount) or 0) + getattr(tally, amount))


def accounts(by: Literal["campaign", "configuration"], **only: str) -> dict[str, Account]:
    """An owner with no tally has an empty account."""
    tallies: Iterable[Tally] = Tally.objects.filter(**only).defer("sums")
    found: dict[str, Account] = defaultdict(Account)
    for tally in tallies:
        found[getattr(tally, f"{by}_id")].add(tally)
    return found
