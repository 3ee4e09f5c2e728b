from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from gallery.commands.terminal import tell, tracked
from grading.analysis.grade import Assignment, grade_dataset, grade_submission
from grading.dataset.folder import Dataset
from grading.dataset.submissions import Evidence, Submission
from grading.records.errors import BadInputError
from grading.records.objective import ObjectiveReport
from grading.records.physical import PhysicalReport
from grading.records.reports import Method, Report, ReportStatus
from grading.usd.formats import is_layer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    parser.add_argument("--method", type=Method, choices=list(Method), help="only this method")
    alone = parser.add_argument_group("to grade one candidate and record nothing")
    alone.add_argument("--task", metavar="REV", help="the task revision, or its first characters")
    alone.add_argument("--candidate", type=Path, metavar="PACKAGE")
    alone.add_argument("--root", help="the candidate's root layer")
    alone.add_argument("--json", action="store_true", help="print the whole report")


def run(arguments: Namespace) -> int:
    dataset = Dataset(arguments.dataset)
    if arguments.task and arguments.candidate:
        return _grade_one(dataset, arguments)
    if arguments.task or arguments.candidate or arguments.json:
        raise BadInputError("To grade one candidate, give both --task and --candidate.")
    return grade_lacking(dataset, [arguments.method] if arguments.method else Method)


def grade_lacking(dataset: Dataset, methods: Iterable[Method] = Method) -> int:
    """Grade with a progress bar and print a summary. Returns 1 if anything could not be graded."""
    results = grade_dataset(dataset, methods, track=_announced)
    reports = [result for result in results if isinstance(result, Report)]
    for (method, status), count in Counter((report.method, report.status) for report in reports).items():
        print(f"{method}: {count} {status}")
    failures = {str(result) for result in results if not isinstance(result, Report)}
    failures |= {f"{one.method}: {one.reason}" for one in reports if one.status is ReportStatus.ERROR}
    for failure in sorted(failures):
        tell(failure)
    return 1 if failures else 0


def _announced(work: list[Assignment]) -> Iterable[Assignment]:
    tell(f"Reports to write: {len(work)}.")
    _announce_calls(sum(one.method is Method.VISUAL and one.episode.candidate is not None for one in work))
    return tracked("Grading", work)


def _announce_calls(visual_reports: int) -> None:
    if visual_reports:
        from grading.visual.grader import calls_per_report

        calls = visual_reports * calls_per_report()
        if calls:
            tell(
                f"Judge calls to make: at most {calls}, before retries. A request seen before is not repeated."
            )
        else:
            tell("No judge is configured, so no call will be made and visual reports will hold frames only.")


def _grade_one(dataset: Dataset, arguments: Namespace) -> int:
    from grading.actors.capture import captured

    task, method = dataset.task(arguments.task), arguments.method or Method.OBJECTIVE
    _announce_calls(method is Method.VISUAL)
    with captured(arguments.candidate, task, arguments.root) as capture:
        layers = [file for file in capture.package.files if is_layer(file.path)]
        if capture.package.root and len(layers) > 1 and not arguments.json:
            tell(f"The candidate's root layer is {capture.package.root}. To grade another, give --root.")
        submission = Submission.to(dataset, task, capture.package, unreadable=capture.unreadable)
        report = grade_submission(submission, method, Evidence())
    if arguments.json:
        print(report.model_dump_json(indent=2))
    else:
        score = "" if report.score is None else f" {report.score:g}"
        print(f"{method}: {report.status}{score}. {report.reason or ''}".rstrip())
        for fault in () if report.reason else _faults(report):
            print(f"- {fault}")
    return 1 if report.status is ReportStatus.ERROR else 0


def _faults(report: Report) -> Iterator[str]:
    if isinstance(report, ObjectiveReport):
        yield from (f"Remains: {defect.sentence}" for defect in report.defects if not defect.recovered)
        yield from (f"Regression: {regression.sentence}" for regression in report.regressions)
    if isinstance(report, PhysicalReport):
        for trial in (trial for trial in report.trials if not trial.passed):
            failed = [measurement.name for measurement in trial.measurements if not measurement.passed]
            yield f"Fails: {trial.title}. {'; '.join(failed)}."
