"""Which results a statistic is about. The leaderboard, head to head and matrix share it, pages and API alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import Http404, QueryDict
from rest_framework import serializers

from gallery.models import Configuration, Episode, Revision, Tally
from gallery.models.episodes import EpisodeQuerySet
from gallery.models.revisions import RevisionQuerySet
from grading.ranking.columns import Column
from grading.ranking.leaderboard import Ranking, rank
from grading.ranking.pairs import Pairing, pair
from grading.ranking.scoreboard import Mean, Scoreboard
from grading.ranking.sums import Sums
from grading.records import wire
from grading.records.objective import DefectFamily
from grading.records.reports import Method
from grading.records.tasks import Suite


class ScopeQuery(serializers.Serializer[Any]):
    campaign = serializers.CharField(required=False, help_text="Only this campaign's episodes.")
    suite = serializers.ChoiceField(list(map(str, Suite)), default=Suite.REPAIR.value)
    family = serializers.ChoiceField(
        list(map(str, DefectFamily)), required=False, help_text="Only tasks with a defect of this family."
    )


class MatrixQuery(ScopeQuery):
    method = serializers.ChoiceField(
        list(map(str, Method)), required=False, help_text="By default objective, or visual for mechanisms."
    )


class RankingQuery(ScopeQuery):
    mean = serializers.ChoiceField(list(map(str, Mean)), default=Mean.PENALISED.value)
    by = serializers.CharField(required=False, help_text="The key of a column. By default, the first.")
    k = serializers.IntegerField(
        required=False, min_value=1, max_value=1000, help_text="For pass@k and pass^k."
    )


class PairQuery(RankingQuery):
    a = serializers.CharField(required=False, help_text="A model_config_id. By default, the leader.")
    b = serializers.CharField(required=False, help_text="Another. By default, the best of the rest.")


@dataclass(frozen=True)
class HeadToHead:
    column: Column
    a: Configuration
    b: Configuration
    pairing: Pairing


@dataclass(frozen=True)
class Scope:
    suite: str
    campaign: str | None = None
    family: str | None = None
    method: str | None = None
    mean: str = Mean.PENALISED
    by: str | None = None
    k: int | None = None
    a: str | None = None
    b: str | None = None

    @classmethod
    def of(cls, parameters: QueryDict, query: type[ScopeQuery] = PairQuery) -> "Scope":
        """Raises DRF's `ValidationError`."""
        parsed = query(data=parameters)
        parsed.is_valid(raise_exception=True)
        return cls(**parsed.validated_data)

    @property
    def shown_method(self) -> Method:
        return Method(self.method or (Method.OBJECTIVE if self.suite == Suite.REPAIR else Method.VISUAL))

    def revisions(self) -> RevisionQuerySet:
        revisions = Revision.objects.current().filter(suite=self.suite)
        return revisions.tagged("family_tags", self.family) if self.family else revisions

    def episodes(self) -> EpisodeQuerySet:
        """Still to be narrowed to some of `revisions`."""
        episodes = Episode.objects.public()
        return episodes.filter(campaign_id=self.campaign) if self.campaign else episodes

    @cached_property
    def tallies(self) -> list[tuple[str, Sums]]:
        tallies = Tally.objects.filter(campaign_id=self.campaign) if self.campaign else Tally.objects.all()
        rows = tallies.values_list("configuration_id", "sums")
        return [(configuration, wire.decode(sums, Sums)) for configuration, sums in rows if sums]

    @cached_property
    def board(self) -> Scoreboard:
        return Scoreboard.of(dict(self.revisions().order_by().values_list("pk", "case_id")), self.tallies)

    @cached_property
    def configurations(self) -> dict[str, Configuration]:
        return Configuration.objects.in_bulk()

    @property
    def column(self) -> Column | None:
        """A column that the other filters have emptied gives way to the first that they leave."""
        return self.board.column(self.by) or self.board.column(None)

    def ranking(self, column: Column) -> Ranking:
        return rank(self.board, column, Mean(self.mean), self.k)

    def rankings(self) -> list[Ranking]:
        return [self.ranking(column) for column in self.board.marks]

    def head_to_head(self) -> HeadToHead | None:
        """None unless both have episodes in the scope, and something in it has been scored."""
        if {self.a, self.b} - {None, *self.configurations}:
            raise Http404("No such configuration.")
        if self.column is None:
            return None
        order = [entry.model_config_id for entry in self.ranking(self.column).entries]
        a = self.a or next((one for one in order if one != self.b), None)
        b = self.b or next((one for one in order if one != a), None)
        if a not in order or b not in order:
            return None
        pairing = pair(self.board, self.column, a, b, Mean(self.mean))
        return HeadToHead(self.column, self.configurations[a], self.configurations[b], pairing)
