from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from gallery.commands.actor_options import add_actor_options, chosen_actor, tell_of_holds
from gallery.commands.terminal import tell
from grading.actors.capture import captured
from grading.actors.supplied import SuppliedTrajectory, take_trajectory
from grading.dataset.episodes import Attempt, Capture, Outcome, add_episode
from grading.dataset.folder import Dataset
from grading.records.episodes import EpisodeStatus
from grading.records.errors import BadInputError, PackageError
from grading.records.tasks import Suite, Task
from grading.render.footage import frame_paths


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="record an attempt, and print its episode id")
    add_actor_options(add)
    add.add_argument(
        "--task", required=True, metavar="REV", help="a revision, its first characters, or a case"
    )
    add.add_argument("--script", action="store_true", help="the actor is a script, and is labelled as one")
    add.add_argument("--candidate", type=Path, metavar="PACKAGE", help="what was submitted, if anything")
    add.add_argument("--root", help="the candidate's root layer")
    add.add_argument("--trajectory", type=Path, metavar="FILE", help="ATIF; the files that it links come too")
    add.add_argument(
        "--status",
        choices=[status.value for status in EpisodeStatus],
        default=EpisodeStatus.COMPLETED,
        help="how the attempt ended (default: %(default)s)",
    )
    add.add_argument("--detail", metavar="TEXT", help="why it ended so")


def run(arguments: Namespace) -> None:
    dataset = Dataset(arguments.dataset)
    task, config = dataset.task(arguments.task), chosen_actor(arguments).config
    if arguments.script:
        config = config.model_copy(update={"scripted": True})
    if arguments.root and not arguments.candidate:
        raise BadInputError("--root names a layer of the candidate. Give --candidate too.")
    supplied = _trajectory(arguments.trajectory) if arguments.trajectory else SuppliedTrajectory()
    with (
        captured(arguments.candidate, task, arguments.root)
        if arguments.candidate
        else nullcontext() as capture
    ):
        outcome = Outcome(
            EpisodeStatus(arguments.status),
            captured_by="simrepair episode add",
            capture=capture,
            detail=arguments.detail,
            trajectory=supplied.document,
            attachments=supplied.attachments,
            usage=supplied.usage,
            started_at=supplied.started_at,
            finished_at=supplied.finished_at,
        )
        episode = add_episode(dataset, Attempt(task, config, arguments.campaign), outcome)
    if capture and (fault := _fault_of(capture, task)):
        tell(f"The candidate is recorded, but cannot be read and will score 0: {fault}")
    tell_of_holds(dataset, [episode])
    print(episode.episode_id)


def _fault_of(capture: Capture, task: Task) -> str | None:
    """What is plain without decoding anything."""
    if task.suite is Suite.MECHANISM and not capture.unreadable:
        try:
            frame_paths(capture.package)
        except PackageError as error:
            return str(error)
    return capture.unreadable


def _trajectory(path: Path) -> SuppliedTrajectory:
    file = path.resolve(strict=True)
    supplied = take_trajectory(file.parent, file.name)
    if supplied.problem:
        raise BadInputError(supplied.problem)
    for link in supplied.absent:
        tell(f"The trajectory links to {link[:200]!r}, which is no image, sound or trajectory beside it.")
    return supplied
