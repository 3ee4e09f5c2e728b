"""Episodes side by side: a column for each, and a row for each defect or regression."""

from dataclasses import dataclass, replace
from functools import cached_property

from gallery.models import Episode, Revision
from gallery.models.episodes import Grade
from gallery.packages import StoredPackage, candidate_of, input_of
from gallery.served import served_dataset
from gallery.views import objective
from grading.actors.changes import Change, Diff, FileChange, changed_files, file_diff
from grading.analysis.parts import Fate, findings_of
from grading.records.errors import HostError, PackageError
from grading.records.objective import Defect, ObjectiveReport, Outcome, RepairRequirements, Subject
from grading.records.physical import PhysicalReport

MOST_FILES = 4
MOST_DIFF_LINES = 60
LARGEST_DIFFED_BYTES = 4 * 1024**2
"""Each episode's Files page shows the rest."""


@dataclass(frozen=True)
class Edit:
    file: FileChange
    diff: Diff | None
    """None for a file that is large, unreadable or not text."""


@dataclass(frozen=True)
class Column:
    letter: str
    episode: Episode
    comparable: bool
    """Whether it was graded under the same revision as the first."""
    objective: ObjectiveReport | None
    physical: PhysicalReport | None

    @property
    def was_inspected(self) -> bool:
        """Whether the objective verifier could read the candidate and measured it."""
        return self.objective is not None and self.objective.score is not None and not self.objective.reason

    @cached_property
    def changed(self) -> list[FileChange]:
        candidate = self.episode.record.candidate
        files = changed_files(self.episode.revision.record.package, candidate.package) if candidate else []
        return [file for file in files if file.change is not Change.UNCHANGED]

    @property
    def edits(self) -> list[Edit]:
        before, after = input_of(self.episode.revision), candidate_of(self.episode)
        return [Edit(file, _short_diff(before, after, file)) for file in self.changed[:MOST_FILES] if after]

    @cached_property
    def findings(self) -> dict[str, tuple[Outcome, Fate]]:
        """By the anchor of their rows on the objective page."""
        found = findings_of(self.objective) if self.objective and self.was_inspected else []
        return {outcome.anchor: (outcome, fate) for outcome, fate in found}


@dataclass(frozen=True)
class Cell:
    column: Column
    outcome: Outcome | None = None
    fate: Fate | None = None

    @property
    def failures(self) -> list[objective.Line]:
        lines = objective.Row(self.outcome, str(self.fate)).lines if self.outcome else []
        return [line for line in lines if not line.check.passed]


@dataclass(frozen=True)
class Row:
    subject: Subject
    cells: list[Cell]


def defects_of(revision: Revision) -> tuple[Defect, ...]:
    requirements = served_dataset().verifier(revision.record).requirements
    return requirements.defects if isinstance(requirements, RepairRequirements) else ()


def grade_rows(episodes: list[Episode]) -> list[tuple[str, list[tuple[Episode, Grade]]]]:
    by_method = zip(*(episode.grades for episode in episodes), strict=True)
    return [(grades[0].method.value, list(zip(episodes, grades, strict=True))) for grades in by_method]


def defect_rows(revision: Revision, columns: list[Column]) -> list[Row]:
    return [_row(defect, columns) for defect in defects_of(revision)]


def regression_rows(columns: list[Column]) -> list[Row]:
    harmed = {
        anchor: outcome
        for column in columns
        for anchor, (outcome, fate) in column.findings.items()
        if column.comparable and fate is Fate.NEWLY_HARMED
    }
    return [_row(outcome, columns) for outcome in harmed.values()]


def _row(subject: Subject, columns: list[Column]) -> Row:
    cells = [
        Cell(column, *column.findings[subject.anchor])
        if column.comparable and subject.anchor in column.findings
        else Cell(column)
        for column in columns
    ]
    return Row(subject, cells)


def _short_diff(before: StoredPackage, after: StoredPackage, file: FileChange) -> Diff | None:
    if any(side and side.size > LARGEST_DIFFED_BYTES for side in (file.before, file.after)):
        return None
    try:
        diff = file_diff(before.checked(), after.checked(), file.path, served_dataset().cache)
    except (PackageError, HostError):
        return None
    if diff is None:
        return None
    left_out = diff.left_out + len(diff.lines[MOST_DIFF_LINES:])
    return replace(diff, lines=diff.lines[:MOST_DIFF_LINES], left_out=left_out)
