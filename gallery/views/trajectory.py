"""An episode's trajectory: a page of steps at a time, however long the run."""

from bisect import bisect_left
from dataclasses import dataclass

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from gallery.models import Episode
from gallery.runs import Run, run_of
from gallery.views.lookups import find_episode
from gallery.views.trajectory_steps import Presenter
from grading.records.errors import BadInputError, IntegrityError
from grading.records.trajectories import CAPTURE

STEPS_PER_PAGE = 40
_LONGEST_QUERY = 200


@dataclass(frozen=True)
class Stretch:
    """One page of a long run, on the run's map."""

    number: int
    first: str
    last: str
    failures: int


@require_safe
def trajectory_page(request: HttpRequest, episode_id: str) -> HttpResponse:
    episode = find_episode(request, episode_id)
    record = episode.record
    context: dict[str, object] = {"episode": episode, "record": record}
    if record.trajectory:
        try:
            context |= _reading(
                request, episode, run_of(episode.folder, record.trajectory, record.attachments)
            )
        except IntegrityError:
            raise
        except BadInputError as error:
            context["problem"] = str(error)
    return render(request, "trajectory/page.html", context)


def _reading(request: HttpRequest, episode: Episode, run: Run) -> dict[str, object]:
    query, label = request.GET.get("q", "").strip()[:_LONGEST_QUERY], request.GET.get("step", "").strip()
    wanted = None if "page" in request.GET else run.positions.get(label)
    whole = wanted is not None and "whole" in request.GET
    if wanted is None:
        listed = run.matches(query) if query else range(len(run.entries))
        page = Paginator(listed, STEPS_PER_PAGE).get_page(request.GET.get("page"))
    else:
        listed = [wanted] if whole else range(len(run.entries))
        page = Paginator(listed, STEPS_PER_PAGE).get_page(wanted // STEPS_PER_PAGE + 1)
    attached = {file.path for file in episode.record.attachments}

    def url_of(file: str) -> str | None:
        return reverse("episode-file", args=[episode.pk, file]) if file in attached else None

    presenter = Presenter(run, url_of, query, whole)
    searching = bool(query) and wanted is None
    main = run.transcript.sections[0].trajectory
    about = {
        "Notes": main.notes,
        "Agent": main.agent.extra,
        "Tools": main.agent.tool_definitions,
        "Run": main.extra,
    }
    return {
        "run": run,
        "main": main,
        "usage": run.transcript.usage(),
        "copied": sum(bool(entry.step.is_copied_context) for entry in run.entries),
        "about": [
            (name, Presenter(run, url_of, whole=True).text(value)) for name, value in about.items() if value
        ],
        "capture": (run.capture.step.extra or {})[CAPTURE] if run.capture else None,
        "page": page,
        "steps": [presenter.step(position) for position in page],
        "query": query,
        "searching": searching,
        "whole": whole,
        "unknown_step": "" if label in run.positions else label,
        "next_failure": _next_failure(run, after=page[-1] if len(page) and not searching else -1),
        "stretches": [] if searching or whole else _stretches(run),
    }


def _next_failure(run: Run, after: int) -> str | None:
    """The first beyond this page, going round to the start."""
    if not run.failures:
        return None
    return run.entries[run.failures[bisect_left(run.failures, after + 1) % len(run.failures)]].label


def _stretches(run: Run) -> list[Stretch]:
    stretches = []
    for number, start in enumerate(range(0, len(run.entries), STEPS_PER_PAGE), start=1):
        end = min(start + STEPS_PER_PAGE, len(run.entries))
        failures = bisect_left(run.failures, end) - bisect_left(run.failures, start)
        stretches.append(Stretch(number, run.entries[start].label, run.entries[end - 1].label, failures))
    return stretches if len(stretches) > 1 else []


urlpatterns = [path("results/episodes/<slug:episode_id>/trajectory/", trajectory_page, name="trajectory")]
