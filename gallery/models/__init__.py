"""The index. Every table but the accounts and the audit log can be rebuilt from the dataset folder."""

from gallery.models.episodes import Campaign, Configuration, Episode, Tally
from gallery.models.jobs import Job
from gallery.models.revisions import Revision
from gallery.models.sources import Source

__all__ = ["Campaign", "Configuration", "Episode", "Job", "Revision", "Source", "Tally"]
