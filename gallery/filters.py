"""The filters that pages and the API share. A page's query string works on its API twin."""

from typing import Any

import django_filters
from django.db.models import Q

from gallery.models import Campaign, Configuration, Episode, Revision
from gallery.models.episodes import EpisodeQuerySet
from gallery.models.revisions import RevisionQuerySet
from grading.ranking.summaries import PENDING
from grading.records.episodes import EpisodeStatus
from grading.records.objective import DefectFamily
from grading.records.reports import ReportStatus
from grading.records.tasks import Suite
from grading.scene.physics import JointType


def choices_of(values: Any) -> list[tuple[str, str]]:
    return [(str(value), str(value).replace("_", " ").capitalize()) for value in values]


class TaskFilter(django_filters.FilterSet):  # type: ignore[misc]
    q = django_filters.CharFilter(method="search", label="Words in the title, case, category or credit")
    category = django_filters.CharFilter()
    joint = django_filters.ChoiceFilter("joint_tags", method="tagged", choices=choices_of(JointType))
    family = django_filters.ChoiceFilter("family_tags", method="tagged", choices=choices_of(DefectFamily))
    case = django_filters.CharFilter("case_id")

    class Meta:
        model = Revision
        fields: list[str] = []

    def search(self, revisions: RevisionQuerySet, _field: str, text: str) -> RevisionQuerySet:
        return revisions.search(text)

    def tagged(self, revisions: RevisionQuerySet, field: str, tag: str) -> RevisionQuerySet:
        return revisions.tagged(field, tag)


class ResultTaskFilter(TaskFilter):
    suite = django_filters.ChoiceFilter(choices=choices_of(Suite))


OUTCOMES = {
    "passed": Q(passed=True),
    "partial": Q(passed=False, objective_score__gt=0),
    "failed": Q(objective_score=0),
    "no_candidate": Q(has_candidate=False),
    "ungraded": Q(has_candidate=True, objective_status__in=[PENDING, ReportStatus.ERROR]),
}


class EpisodeFilter(django_filters.FilterSet):  # type: ignore[misc]
    q = django_filters.CharFilter(method="search", label="Words in the task, model, campaign or episode id")
    task = django_filters.CharFilter(
        method="of_task", label="A task revision, with the episodes regraded under it"
    )
    case = django_filters.CharFilter(method="of_case")
    campaign = django_filters.CharFilter("campaign_id")
    config = django_filters.CharFilter("configuration_id", label="A model_config_id")
    status = django_filters.ChoiceFilter(choices=choices_of(EpisodeStatus))
    outcome = django_filters.ChoiceFilter(method="with_outcome", choices=choices_of(OUTCOMES))
    suite = django_filters.ChoiceFilter(method="of_suite", choices=choices_of(Suite))
    family = django_filters.ChoiceFilter(method="of_family", choices=choices_of(DefectFamily))

    class Meta:
        model = Episode
        fields: list[str] = []

    def search(self, episodes: EpisodeQuerySet, _field: str, text: str) -> EpisodeQuerySet:
        """Words are looked up in the small tables, so that the large one is only ever asked by key."""
        for word in text.split()[:10]:
            configurations = Configuration.objects.filter(
                Q(label__icontains=word) | Q(provider__icontains=word)
            )
            episodes = episodes.filter(
                Q(graded_under__in=Revision.objects.search(word))
                | Q(configuration__in=configurations)
                | Q(campaign__in=Campaign.objects.filter(pk__icontains=word))
                | Q(pk__gte=word.lower(), pk__lt=f"{word.lower()}g")
            )
        return episodes

    def of_task(self, episodes: EpisodeQuerySet, _field: str, revision: str) -> EpisodeQuerySet:
        return episodes.filter(Q(graded_under=revision) | Q(revision=revision))

    def of_case(self, episodes: EpisodeQuerySet, _field: str, case_id: str) -> EpisodeQuerySet:
        return episodes.filter(graded_under__in=Revision.objects.filter(case_id=case_id))

    def of_suite(self, episodes: EpisodeQuerySet, _field: str, suite: str) -> EpisodeQuerySet:
        return episodes.filter(graded_under__suite=suite)

    def of_family(self, episodes: EpisodeQuerySet, _field: str, family: str) -> EpisodeQuerySet:
        return episodes.filter(graded_under__family_tags__contains=f" {family} ")

    def with_outcome(self, episodes: EpisodeQuerySet, _field: str, outcome: str) -> EpisodeQuerySet:
        return episodes.filter(OUTCOMES[outcome])
