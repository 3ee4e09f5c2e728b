import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from gallery.commands.actor_options import add_actor_options, chosen_actor, chosen_tasks, tell_of_holds
from gallery.commands.terminal import tell
from grading.actors.config_files import Access, Prices, checked
from grading.actors.harness import Harness, in_harness
from grading.actors.model import Endpoint, ModelActor
from grading.actors.runner import Plan, Summary, Watcher, run_campaign
from grading.dataset.folder import Dataset
from grading.records.configs import ModelConfig, ObservationPolicy, PictureDelivery
from grading.records.episodes import Episode, EpisodeStatus
from grading.records.errors import BadInputError

_MOST_ATTEMPTS = 10_000
_MOST_AT_ONCE = 256


def add_arguments(parser: ArgumentParser) -> None:
    add_actor_options(parser)
    parser.add_argument(
        "--base-url", metavar="URL", help="an OpenAI-compatible endpoint; there is no default"
    )
    parser.add_argument("--task", action="append", metavar="REV", help="may be repeated (default: all)")
    parser.add_argument("--attempts", type=int, default=1, metavar="N", help="in all, per task (default: 1)")
    parser.add_argument(
        "--concurrency", type=int, default=4, metavar="N", help="attempts at once (default: 4)"
    )
    parser.add_argument("--no-picture", action="store_true", help="for a model that takes no images")
    limits = parser.add_argument_group("limits")
    limits.add_argument("--max-steps", type=int, metavar="N", help=f"default: {Harness().max_steps}")
    limits.add_argument("--max-seconds", type=float, metavar="S", help=f"default: {Harness().max_seconds:g}")
    limits.add_argument("--budget", type=float, metavar="USD", help="for the whole campaign; inf lifts it")
    prices = parser.add_argument_group("prices, in US dollars per million tokens")
    for kind in Prices.model_fields:
        prices.add_argument(f"--{kind}-price", type=float, metavar="USD")


def run(arguments: Namespace) -> int:
    _check_numbers(arguments)
    dataset, chosen = Dataset(arguments.dataset), chosen_actor(arguments)
    endpoint = _endpoint(arguments, chosen.access)
    config = _config(arguments, chosen.config, endpoint)
    plan = Plan(
        arguments.campaign,
        config,
        ModelActor(endpoint, config),
        chosen_tasks(dataset, arguments.task),
        attempts=arguments.attempts,
        concurrency=arguments.concurrency,
        priced=endpoint.prices is not None,
        budget_usd=arguments.budget,
    )
    with _display() as watcher:
        summary = run_campaign(dataset, plan, watcher)
    tell_of_holds(dataset, [*summary.recovered, *summary.episodes])
    return _conclude(summary)


def _check_numbers(arguments: Namespace) -> None:
    for option, most in (("attempts", _MOST_ATTEMPTS), ("concurrency", _MOST_AT_ONCE)):
        if not 1 <= getattr(arguments, option) <= most:
            raise BadInputError(f"--{option} must be from 1 to {most:,}.")
    if arguments.budget is not None and not arguments.budget >= 0:
        raise BadInputError("--budget must be 0 or more US dollars.")


def _endpoint(arguments: Namespace, access: Access) -> Endpoint:
    ambient_url = os.environ.get("OPENAI_BASE_URL")
    url = arguments.base_url or access.base_url or ambient_url
    if not url:
        raise BadInputError("Say where the model is served, with --base-url URL. There is no default host.")
    given = {
        kind: price
        for kind in Prices.model_fields
        if (price := getattr(arguments, f"{kind}_price")) is not None
    }
    prices = {**dict(access.prices or {}), **given}
    if prices and not {"input", "output"} <= prices.keys():
        raise BadInputError("Give both --input-price and --output-price.")
    endpoint = Endpoint(url, prices=checked(Prices, prices, "The prices") if prices else None)
    key = os.environ.get("SIMREPAIR_ACTOR_API_KEY")
    # OPENAI_API_KEY is often set for other tools, so it goes only to the endpoint that it belongs with.
    if not key and (url == ambient_url or (not ambient_url and url.startswith("https://api.openai.com/"))):
        key = os.environ.get("OPENAI_API_KEY")
    return replace(endpoint, api_key=key and key.strip())


def _config(arguments: Namespace, given: ModelConfig, endpoint: Endpoint) -> ModelConfig:
    observation = (
        ObservationPolicy(picture=PictureDelivery.NONE) if arguments.no_picture else given.observation
    )
    config = given.model_copy(
        update={"provider": given.provider or endpoint.host, "observation": observation}
    )
    limits = {"max_steps": arguments.max_steps, "max_seconds": arguments.max_seconds}
    return in_harness(config, **{name: limit for name, limit in limits.items() if limit is not None})


@contextmanager
def _display() -> Iterator[Watcher]:
    """A bar for the run and a row for each attempt in progress. Ended episodes' ids go to stdout."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    ) as progress:
        whole = progress.add_task("Attempts")
        rows: dict[str, TaskID] = {}
        costs: list[float | None] = []

        def stepped(episode: Episode, steps: int) -> None:
            if episode.episode_id not in rows:
                rows[episode.episode_id] = progress.add_task("", total=None)
            progress.update(rows[episode.episode_id], description=f"  {_name(episode)}, step {steps}")

        def ended(episode: Episode) -> None:
            progress.remove_task(rows.pop(episode.episode_id))
            costs.append(episode.usage.cost_usd)
            progress.update(whole, advance=1, description=f"Attempts: {len(costs)} ended, {_cost(costs)}")
            line = f"{_name(episode)}: {episode.status}. {episode.detail or ''}".rstrip()
            console.print(line, markup=False, highlight=False, soft_wrap=True)
            sys.stdout.write(f"{episode.episode_id}\n")
            sys.stdout.flush()

        yield Watcher(lambda missing: progress.update(whole, total=missing), stepped, ended)


def _conclude(summary: Summary) -> int:
    """A spent budget is a run that went as asked. A failing provider or host is not."""
    for episode in summary.recovered:
        tell(f"{_name(episode)} was left by a killed run, and is now sealed as interrupted.")
    statuses = Counter(episode.status for episode in summary.episodes)
    if statuses:
        counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
        cost = _cost([episode.usage.cost_usd for episode in summary.episodes])
        tell(f"Episodes: {counts}; {cost}. `simrepair grade` grades them.")
    if summary.stopped:
        tell(f"The run stopped early. {summary.stopped.detail}")
    elif not statuses:
        tell("No attempt is missing.")
    return int(bool(statuses.keys() & {EpisodeStatus.PROVIDER_ERROR, EpisodeStatus.INTERRUPTED}))


def _name(episode: Episode) -> str:
    return f"{episode.case_id} attempt {episode.attempt_id}"


def _cost(costs: list[float | None]) -> str:
    known = [cost for cost in costs if cost is not None]
    if not known:
        return "cost unknown"
    return f"${sum(known):.4f}" if len(known) == len(costs) else f"at least ${sum(known):.4f}"
