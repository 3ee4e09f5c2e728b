from django.db import models


class Source(models.Model):
    """A record file as it was when it was indexed. Pages trust these digests, not whatever is on disk now."""

    path = models.CharField(primary_key=True, max_length=300)
    stamp = models.CharField(max_length=200)
    """Changes when the file does. Emptied to have it read again."""
    problem = models.TextField(blank=True)
    """Why the record is not in the index."""
    content = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["path", "stamp"], name="source_stamps")]
        verbose_name = "refused record"  # The admin lists only those.

    def __str__(self) -> str:
        return self.path
