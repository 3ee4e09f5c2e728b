"""The list of episodes."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.episode_lists import SORTS, EpisodeList
from gallery.filters import OUTCOMES, choices_of
from gallery.models import Configuration
from gallery.views.menus import Menu, campaign_menu, family_menu
from grading.records.episodes import EpisodeStatus
from grading.records.tasks import Suite


class Heading(NamedTuple):
    title: str
    next_sort: str
    order: str
    """For `aria-sort`."""


def headings(episodes: EpisodeList) -> list[Heading]:
    orders = {f"-{name}": "descending" for name in SORTS} | dict.fromkeys(SORTS, "ascending")
    return [
        Heading(
            name.capitalize(),
            name if episodes.sort == f"-{name}" else f"-{name}",
            orders[episodes.sort] if episodes.sort.removeprefix("-") == name else "",
        )
        for name in SORTS
    ]


@require_safe
def episode_list(request: HttpRequest) -> HttpResponse:
    episodes = EpisodeList(request.GET)
    menus = [
        Menu.of(request, "config", "Model", ((row.pk, str(row)) for row in Configuration.objects.all())),
        campaign_menu(request),
        Menu.of(request, "outcome", "Outcome", choices_of(OUTCOMES)),
        Menu.of(request, "status", "Ended", choices_of(EpisodeStatus)),
        family_menu(request),
        Menu.of(request, "suite", "Suite", choices_of(Suite)),
    ]
    kept = {name: request.GET[name] for name in ("task", "case", "sort") if request.GET.get(name)}
    context = {
        "list": episodes,
        "page": episodes.page(),
        "headings": headings(episodes),
        "menus": menus,
        "kept": kept,
    }
    return render(request, "results/episodes.html", context, status=400 if episodes.errors else 200)


urlpatterns = [path("results/", episode_list, name="results")]
