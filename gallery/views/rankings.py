"""The leaderboard, and two configurations head to head."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.core.paginator import Paginator
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from gallery.filters import choices_of
from gallery.models import Configuration, Revision
from gallery.scopes import RankingQuery, Scope
from gallery.templatetags.catalogue import UNKNOWN, percent
from gallery.views.charts import Sample, cost_scatter, interval_bar
from gallery.views.menus import Menu, scope_menus
from grading.ranking.leaderboard import Entry, Ranking
from grading.ranking.scoreboard import Mean
from grading.records.episodes import EpisodeStatus
from grading.records.reports import Method
from grading.records.tasks import Suite


class Row(NamedTuple):
    configuration: Configuration
    entry: Entry
    """In the column that the table is sorted by."""
    scores: SafeString
    recoveries: SafeString


@require_safe
def leaderboard(request: HttpRequest) -> HttpResponse:
    scope = Scope.of(request.GET, RankingQuery)
    rankings = scope.rankings()
    context: dict[str, object] = {"menus": _menus(request, scope), "scope": scope}
    if leading := next((ranking for ranking in rankings if ranking.column == scope.column), None):
        methods = [ranking for ranking in rankings if not ranking.column.is_recovery]
        families = [ranking for ranking in rankings if ranking.column.is_recovery]
        rows = _rows(scope, leading, methods, families)
        priced = [
            Sample(entry.rank, str(configuration), entry.cost_usd, entry.mean)
            for configuration, entry, _, _ in rows
            if entry.rank and entry.cost_usd is not None and entry.mean is not None
        ]
        context |= {
            "leading": leading,
            "methods": methods,
            "families": families,
            "unscored": _unscored(scope, methods),
            "rows": rows,
            "ranked": [row for row in rows if row.entry.rank],
            "scatter": cost_scatter(priced, leading.column.maximum),
        }
    return render(request, "results/leaderboard.html", context)


def _unscored(scope: Scope, rankings: Sequence[Ranking]) -> list[Method]:
    scored = {ranking.column.method for ranking in rankings}
    return [method for method in Method if method not in scored] if scope.suite == Suite.REPAIR else []


def _rows(
    scope: Scope, leading: Ranking, methods: Sequence[Ranking], families: Sequence[Ranking]
) -> list[Row]:
    """Cells hold numbers alone, and are written here because a template takes ten times as long over them."""
    entries = {
        ranking.column: {entry.model_config_id: entry for entry in ranking.entries}
        for ranking in (*methods, *families)
    }
    return [
        Row(
            scope.configurations[entry.model_config_id],
            entry,
            mark_safe(
                "".join(_score_cell(one, entries[one.column][entry.model_config_id]) for one in methods)
            ),
            mark_safe(
                "".join(_recovery_cell(entries[one.column][entry.model_config_id]) for one in families)
            ),
        )
        for entry in leading.entries
    ]


def _score_cell(ranking: Ranking, entry: Entry) -> str:
    counts = {"no candidate": entry.no_candidate, "missing": entry.missing}
    notes = [
        f"{entry.tasks}/{ranking.tasks} tasks",
        *(f"{count} {name}" for name, count in counts.items() if count),
    ]
    if entry.mean is None:
        return f"<td class='estimate'><b>{UNKNOWN}</b><small>{' · '.join(notes)}</small></td>"
    bounds = "interval not estimable" if entry.lower is None else f"{entry.lower:.2f} to {entry.upper:.2f}"
    return (
        f"<td class='estimate{'' if entry.rank else ' apart'}'><b>{entry.mean:.2f}</b> <span>{bounds}</span>"
        f"{interval_bar(entry.mean, entry.lower, entry.upper, 0, ranking.column.maximum)}"
        f"<small>{'' if entry.rank else 'own tasks only · '}{' · '.join(notes)}</small></td>"
    )


def _recovery_cell(entry: Entry) -> str:
    return f"<td class='num heat{round(4 * (entry.mean or 0))}'>{percent(entry.mean)}</td>"


def _menus(request: HttpRequest, scope: Scope) -> list[Menu]:
    measures = [column for column in scope.board.marks if not column.is_recovery]
    titles = Counter(column.title for column in measures)
    columns = [
        (column.key, f"{column.title} ({column.grader})" if titles[column.title] > 1 else column.title)
        for column in measures
    ]
    return [
        *scope_menus(request),
        Menu.of(request, "mean", "Mean", choices_of(Mean), blank=""),
        *([Menu.of(request, "by", "Measure", columns, blank="")] if columns else []),
    ]


@require_safe
def head_to_head(request: HttpRequest) -> HttpResponse:
    scope = Scope.of(request.GET)
    duel = scope.head_to_head()
    actors = [(row.pk, str(row)) for row in scope.configurations.values()]
    sides = [
        Menu("a", "Model A", actors, duel.a.pk if duel else scope.a or ""),
        Menu("b", "Model B", actors, duel.b.pk if duel else scope.b or ""),
    ]
    context: dict[str, object] = {"menus": [*sides, *_menus(request, scope)], "duel": duel}
    if duel and duel.pairing.difference is not None:
        pairing, most = duel.pairing, duel.column.maximum
        page = Paginator(pairing.tasks, 40).get_page(request.GET.get("page"))
        revisions = Revision.objects.in_bulk([task.task_revision for task in page])
        context |= {
            "page": page,
            "bar": interval_bar(duel.pairing.difference, pairing.lower, pairing.upper, -most, most),
            "tasks": [
                (revisions[task.task_revision], task, interval_bar(task.difference, None, None, -most, most))
                for task in page
            ],
        }
    return render(request, "results/head_to_head.html", context)


@require_safe
def compare_typical(request: HttpRequest, revision: str) -> HttpResponse:
    """Leads to Compare, with each side's median attempt at one task."""
    scope = Scope.of(request.GET)
    counted = [status for status in EpisodeStatus if status.had_its_chance]
    score = F(f"{scope.column.method if scope.column else 'objective'}_score")
    attempts = scope.episodes().filter(graded_under=revision, status__in=counted)
    typical = []
    for side in (scope.a, scope.b):
        ordered = attempts.filter(configuration=side).order_by(score.asc(nulls_first=True), "-attempt_id")
        if not (episode_ids := list(ordered.values_list("pk", flat=True))):
            raise Http404
        typical.append(episode_ids[len(episode_ids) // 2])
    return redirect(reverse("compare", query={"episode": typical}))


urlpatterns = [
    path("results/leaderboard/", leaderboard, name="leaderboard"),
    path("results/head-to-head/", head_to_head, name="head-to-head"),
    path("results/head-to-head/<slug:revision>/", compare_typical, name="compare-typical"),
]
