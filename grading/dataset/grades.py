"""Adding reports and analyses to an episode. Earlier ones stay as they are."""

from collections.abc import Callable

from grading.dataset import layout, writer
from grading.dataset.folder import Dataset
from grading.dataset.submissions import Evidence
from grading.records.analysis import Analysis
from grading.records.base import Artifact
from grading.records.episodes import Episode, ReportLink
from grading.records.reports import Report


def add_report(
    dataset: Dataset,
    episode: Episode,
    report: Report,
    evidence: Evidence,
    analyse: Callable[[Episode], Analysis],
) -> Episode:
    """Append a report and the analysis of the episode with it. One rename links both."""
    folder = layout.episode_folder(episode)
    with writer.lock(dataset):
        episode = dataset.episode(episode.campaign_id, episode.episode_id)
        number = len(episode.reports) + 1
        link, data = ReportLink.to(report, number)
        writer.write(dataset, folder, {**evidence.files, link.path: data})
        episode = episode.model_copy(update={"reports": (*episode.reports, link)})
        analysis = analyse(episode).to_bytes()
        analysis_link = Artifact.of(f"reports/analysis-{number}.json", analysis)
        episode = episode.model_copy(update={"analyses": (*episode.analyses, analysis_link)})
        writer.write(dataset, folder, {analysis_link.path: analysis, "episode.json": episode})
    return episode
