from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

CURATOR_PERMISSIONS = (
    *("view_revision", "add_revision", "change_revision", "view_episode", "change_episode"),
    *("view_job", "change_job", "view_source", "view_logentry"),
)


class GalleryConfig(AppConfig):
    name = "gallery"
    verbose_name = "Benchmark"

    def ready(self) -> None:
        post_migrate.connect(_add_curators)


def _add_curators(app_config: AppConfig, using: str, **_: Any) -> None:
    """After the apps whose permissions it needs. A group that exists is left as its administrators have set it."""
    from django.contrib.auth.models import Group, Permission

    permissions = Permission.objects.using(using).filter(codename__in=CURATOR_PERMISSIONS)
    if app_config.label == "sessions":
        group, created = Group.objects.using(using).get_or_create(name="Curators")
        if created:
            group.permissions.set(permissions)
