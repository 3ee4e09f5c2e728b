"""What a campaign has attempted and spent, counting other runs' episodes as they go."""

from contextlib import suppress
from itertools import count

from grading.actors.journal import Journal
from grading.dataset import layout
from grading.dataset.episodes import is_running
from grading.dataset.folder import Dataset
from grading.records.episodes import Episode, episode_id_of
from grading.records.errors import BadInputError, IntegrityError


class Accounts:
    def __init__(self, dataset: Dataset, campaign_id: str) -> None:
        self._dataset, self._campaign_id = dataset, campaign_id
        self._folder = (dataset.root / layout.campaign_file(campaign_id)).parent
        self._sealed: dict[str, Episode] = {}

    def budget_usd(self) -> float | None:
        exists = (self._dataset.root / layout.campaign_file(self._campaign_id)).exists()
        return self._dataset.campaign(self._campaign_id).budget_usd if exists else None

    def attempts(self, task_revision: str, model_config_id: str) -> int:
        """Those running or that had their chance. One lost to a provider, a kill or a budget is redone."""
        counted = 0
        for attempt_id in count(1):
            episode_id = episode_id_of(self._campaign_id, task_revision, model_config_id, attempt_id)
            if not (self._folder / episode_id).exists():
                break
            # Read again after the lock is tried: an episode is sealed before its runner lets go.
            running = is_running(self._dataset, self._episode(episode_id))
            counted += running or self._episode(episode_id).status.had_its_chance
        return counted

    def spent_usd(self) -> float:
        total = 0.0
        for episode in self._episodes():
            so_far = None if episode.sealed else Journal.of(self._dataset, episode.episode_id).spent_usd()
            total += self._episode(episode.episode_id).usage.cost_usd or so_far or 0.0
        return total

    def check_costs_are_known(self) -> None:
        unknown = [
            episode
            for episode in self._episodes()
            if episode.sealed
            and episode.usage.cost_usd is None
            and not self._dataset.config(episode.model_config_id).scripted
        ]
        if unknown:
            raise BadInputError(
                f"A budget cannot be enforced: the cost of {len(unknown)} of the campaign's episodes is "
                f"unknown, such as {unknown[0].episode_id}. Use a new campaign, or give --budget inf."
            )

    def recover(self) -> list[Episode]:
        """Seal the episodes whose runner was killed, from their journals."""
        recovered = []
        for listed in self._episodes():
            if is_running(self._dataset, listed):
                continue
            episode, journal = self._episode(listed.episode_id), Journal.of(self._dataset, listed.episode_id)
            if episode.sealed:
                journal.discard()  # A kill can come between sealing and tidying up.
            else:
                detail = "The runner was killed. This is all that it had recorded."
                recovered.append(journal.seal(self._dataset, episode, episode.status, detail))
        return recovered

    def _episodes(self) -> list[Episode]:
        episodes = []
        for entry in self._folder.iterdir() if self._folder.is_dir() else ():
            with suppress(IntegrityError):  # `verify` reports these, and campaign.json is not an episode.
                episodes.append(self._episode(entry.name))
        return episodes

    def _episode(self, episode_id: str) -> Episode:
        episode = self._sealed.get(episode_id) or self._dataset.episode(self._campaign_id, episode_id)
        if episode.sealed:
            self._sealed[episode_id] = episode
        return episode
