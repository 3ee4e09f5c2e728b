import re
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from gallery.commands.actor_options import chosen_tasks, tell_of_holds
from gallery.commands.terminal import tell, tracked
from grading.actors.harbor.configs import reaches_references
from grading.actors.harbor.export import Terms, export_task
from grading.actors.harbor.importing import disagreements, import_job
from grading.analysis.grade import grade_dataset
from grading.dataset.folder import Dataset
from grading.records.configs import Network
from grading.records.errors import BadInputError
from grading.records.reports import Method, Report, ReportStatus

_HOST = re.compile(r"(\*\.)?[a-z0-9.-]+|[0-9.]+/\d+|[0-9a-f:]*:[0-9a-f:]*:[0-9a-f:]*(/\d+)?")


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    export = actions.add_parser("export", help="write a Harbor task for each revision")
    export.add_argument("dataset", type=Path, metavar="DATASET")
    export.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    export.add_argument("--task", action="append", metavar="REV", help="may be repeated (default: all)")
    export.add_argument(
        "--max-seconds", type=float, default=Terms.max_seconds, metavar="S", help="default: %(default)s"
    )
    network = export.add_mutually_exclusive_group()
    network.add_argument(
        "--allow-host",
        action="append",
        default=[],
        type=str.lower,
        metavar="HOST",
        help="beside the model's endpoint",
    )
    network.add_argument("--open-network", action="store_true", help="no allowlist; episodes are labelled so")
    bring = actions.add_parser("import", help="record a job's trials as episodes, and grade them")
    bring.add_argument("dataset", type=Path, metavar="DATASET")
    bring.add_argument("job", type=Path, metavar="JOB", help="a job's folder, a folder of jobs, or one trial")
    bring.add_argument("--campaign", required=True, metavar="ID", help="the accounting group; made if new")
    bring.add_argument("--script", action="store_true", help="the agents are scripts, and are labelled so")


def run(arguments: Namespace) -> int:
    return (_export if arguments.action == "export" else _import)(Dataset(arguments.dataset), arguments)


def _export(dataset: Dataset, arguments: Namespace) -> int:
    if not 0 < arguments.max_seconds <= 1e6:
        raise BadInputError("--max-seconds must be above 0 and at most a million.")
    for host in arguments.allow_host:
        if not _HOST.fullmatch(host):
            raise BadInputError(f"--allow-host takes a host name or an address range, not {host!r}.")
    if reaches_references(arguments.allow_host):
        raise BadInputError("--allow-host would let the agent fetch references. Say so with --open-network.")
    network = Network.OPEN if arguments.open_network else Network.ALLOWLIST
    terms = Terms(network, tuple(arguments.allow_host), arguments.max_seconds)
    for task in tracked("Exporting", chosen_tasks(dataset, arguments.task)):
        folder, export = export_task(dataset, task, arguments.output, terms)
        print(f"{export.harbor_task_digest}  {folder}")
    return 0


def _import(dataset: Dataset, arguments: Namespace) -> int:
    """Exits 1 if a trial could not be placed or graded, so that a script does not lose it unnoticed."""
    imported = import_job(
        dataset,
        arguments.job,
        arguments.campaign,
        scripted=arguments.script,
        track=partial(tracked, "Importing"),
    )
    episodes = [*imported.added, *imported.present]
    results = grade_dataset(dataset, [Method.OBJECTIVE], arguments.campaign, partial(tracked, "Grading"))
    failures = [one.reason if isinstance(one, Report) else str(one) for one in results if _failed(one)]
    print(
        f"{len(imported.added)} imported, {len(imported.present)} already present, "
        f"{len(imported.fixtures)} oracle, {len(imported.unplaced)} not placed."
    )
    for name in imported.fixtures:
        print(f"{name}: the oracle copies the reference, so its trial is a fixture and makes no episode.")
    for trial in imported.unplaced:
        print(f"{trial.name}: not placed: {trial.reason.rstrip('.')}.")
    for one in disagreements(dataset, episodes):
        print(f"{one.episode.episode_id}: the reward differs: {one.reward:g} in Harbor, {one.score:g} here.")
    for campaign_id in sorted({episode.campaign_id for episode in imported.present} - {arguments.campaign}):
        tell(f"Some of these trials are already in campaign {campaign_id}, and stay there.")
    for failure in failures:
        tell(f"Not graded: {failure}")
    tell_of_holds(dataset, imported.added)
    if imported.unplaced:
        tell(f"simrepair: {len(imported.unplaced)} of the trials could not be placed.")
    return int(bool(imported.unplaced or failures))


def _failed(result: Report | Exception) -> bool:
    return not isinstance(result, Report) or result.status is ReportStatus.ERROR
