"""Every kind of record file, for JSON Schemas and for reading a report by its method."""

from grading.records.analysis import Analysis
from grading.records.base import Record
from grading.records.configs import ModelConfig
from grading.records.curation import Decision
from grading.records.datasets import Campaign, DatasetInfo, HarborExport, Publication
from grading.records.episodes import Episode
from grading.records.fixtures import Fixture, Qualification
from grading.records.objective import ObjectiveReport
from grading.records.physical import PhysicalReport
from grading.records.reports import Method, Report
from grading.records.tasks import Task, Verifier
from grading.records.visual import VisualReport

REPORTS: dict[Method, type[Report]] = {
    Method.OBJECTIVE: ObjectiveReport,
    Method.VISUAL: VisualReport,
    Method.PHYSICAL: PhysicalReport,
}

RECORDS: dict[str, type[Record]] = {
    "dataset": DatasetInfo,
    "task": Task,
    "verifier": Verifier,
    "qualification": Qualification,
    "fixture": Fixture,
    "config": ModelConfig,
    "campaign": Campaign,
    "episode": Episode,
    **{f"{method}-report": report for method, report in REPORTS.items()},
    "analysis": Analysis,
    "decision": Decision,
    "export": HarborExport,
    "publication": Publication,
}
