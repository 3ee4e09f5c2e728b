"""A filtered, sorted list of episodes: one page of it, and an episode's neighbours in it."""

from dataclasses import dataclass
from typing import cast
from urllib.parse import urlencode

from django.db.models import F, Q
from django.http import QueryDict

from gallery.filters import EpisodeFilter
from gallery.models import Episode
from gallery.models.episodes import EpisodeQuerySet

PAGE_SIZE = 40
SORTS = {
    "objective": "objective_score",
    "visual": "visual_score",
    "physical": "physical_score",
    "steps": "steps",
    "cost": "cost_usd",
    "started": "started_at",
}


@dataclass(frozen=True)
class Page:
    """Like Django's, but it never counts the whole list, which is the one cost that grows with it."""

    number: int
    episodes: list[Episode]
    has_next: bool

    @property
    def has_previous(self) -> bool:
        return self.number > 1

    @property
    def has_other_pages(self) -> bool:
        return self.has_previous or self.has_next

    @property
    def previous_page_number(self) -> int:
        return self.number - 1

    @property
    def next_page_number(self) -> int:
        return self.number + 1


class EpisodeList:
    """`sort=cost` ascends and `sort=-cost` descends. Either way, episodes without the value come last."""

    def __init__(self, parameters: QueryDict) -> None:
        filters = EpisodeFilter(parameters, Episode.objects.public())
        self.errors = filters.errors
        self.episodes = cast(EpisodeQuerySet, Episode.objects.none() if self.errors else filters.qs)
        sort = parameters.get("sort", "")
        self.sort = sort if sort.removeprefix("-") in SORTS else "-started"
        self._descending, self._field = self.sort.startswith("-"), SORTS[self.sort.removeprefix("-")]
        self._parameters = parameters
        self.picked = parameters.getlist("episode")

    @property
    def query(self) -> str:
        """What a link must carry for the page behind it to know this list."""
        kept = {name: value for name in _LIST_PARAMETERS if (value := self._parameters.get(name))}
        return f"?{urlencode(kept)}" if kept else ""

    def page(self) -> Page:
        text = self._parameters.get("page", "")
        number = max(1, int(text)) if text.isdecimal() and len(text) < 9 else 1
        start = (number - 1) * PAGE_SIZE
        # Sort bare keys, then fetch the few rows: a sort that carries whole rows costs several times as much.
        keys = list(self._ordered(self.episodes).values_list("pk", flat=True)[start : start + PAGE_SIZE + 1])
        rows = Episode.objects.select_related("configuration", "revision").in_bulk(keys[:PAGE_SIZE])
        return Page(number, [rows[key] for key in keys if key in rows], has_next=len(keys) > PAGE_SIZE)

    def neighbour(self, episode: Episode, *, after: bool) -> str | None:
        """The id of the episode that follows or precedes one. Each step below is a seek in an index."""
        value, descending = getattr(episode, self._field), self._descending == after
        beyond = "lt" if descending else "gt"
        unvalued = Q(**{f"{self._field}__isnull": True})
        steps = [Q(**{self._field: value, f"pk__{beyond}": episode.pk})]
        if value is not None:
            steps += [Q(**{f"{self._field}__{beyond}": value}), *([unvalued] if after else [])]
        elif not after:
            steps.append(~unvalued)
        order = [f"{'-' * descending}{field}" for field in (self._field, "pk")]
        nearest = (
            self.episodes.filter(step).order_by(*order).values_list("pk", flat=True).first() for step in steps
        )
        return next(filter(None, nearest), None)

    def _ordered(self, episodes: EpisodeQuerySet) -> EpisodeQuerySet:
        field, nulls_last = F(self._field), Episode._meta.get_field(self._field).null or None
        if self._descending:
            return episodes.order_by(field.desc(nulls_last=nulls_last), "-pk")
        return episodes.order_by(field.asc(nulls_last=nulls_last), "pk")


_LIST_PARAMETERS = (*EpisodeFilter.base_filters, "sort")
