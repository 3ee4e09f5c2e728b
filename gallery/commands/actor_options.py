"""What `episode`, `run` and `harbor` share: choosing an actor and tasks, and telling of held episodes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from gallery.commands.terminal import tell
from grading.actors.config_files import Access, ConfigFile, checked, read_config
from grading.dataset.folder import Dataset
from grading.records.configs import ModelConfig
from grading.records.episodes import Episode
from grading.records.errors import BadInputError
from grading.records.tasks import Suite, Task


def add_actor_options(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    parser.add_argument("--campaign", required=True, metavar="ID", help="the accounting group; made if new")
    actor = parser.add_mutually_exclusive_group(required=True)
    actor.add_argument("--model", metavar="NAME", help="the model's name")
    actor.add_argument("--config", type=Path, metavar="FILE", help="a whole configuration, in JSON or TOML")


def chosen_actor(arguments: Namespace) -> ConfigFile:
    if arguments.config is None:
        return ConfigFile(checked(ModelConfig, {"model": arguments.model}, "--model"), Access())
    chosen = read_config(arguments.config)
    if chosen.had_keys:
        tell(f"{arguments.config} holds what looks like a key. It is neither used nor recorded.")
    return chosen


def chosen_tasks(dataset: Dataset, revisions: list[str] | None) -> list[Task]:
    """Those named, each once, or else every current repair task."""
    if revisions:
        return list({task.task_revision: task for task in map(dataset.task, revisions)}.values())
    tasks = [task for task in dataset.current_tasks() if task.suite is Suite.REPAIR]
    if not tasks:
        raise BadInputError(f"{dataset.root} has no qualified repair task. `task create` makes one.")
    return tasks


def tell_of_holds(dataset: Dataset, episodes: Iterable[Episode]) -> None:
    held = dataset.standing().held
    for episode in episodes:
        if decision := held.get(episode.episode_id):
            tell(f"{episode.episode_id} is held back until a curator releases it: {decision.reason}")
