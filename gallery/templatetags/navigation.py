"""The sections of the results and of the admin, and which of them a page belongs to."""

from typing import NamedTuple

from django import template
from django.template import RequestContext

register = template.Library()


class Section(NamedTuple):
    title: str
    url: str
    is_current: bool
    purpose: str = ""


# A title, its page, and the other folders below /results/ that belong to it.
_RESULTS = (
    ("Leaderboard", "leaderboard/", ("head-to-head",)),
    ("Matrix", "matrix/", ()),
    ("Episodes", "", ("episodes", "compare")),
    ("Tasks", "tasks/", ("cases",)),
    ("Models", "configs/", ()),
    ("Campaigns", "campaigns/", ()),
)

_ADMIN = {
    "gallery.revision": (
        "Tasks",
        "Create a task, edit its brief, read its fixtures' verdicts or withdraw it.",
    ),
    "gallery.episode": ("Episodes", "Withdraw or restore an episode, or release one that is held."),
    "gallery.job": ("Jobs", "See what waits to be converted or graded, and retry what failed."),
    "gallery.source": (
        "Refused records",
        "Files of the dataset that could not be indexed, each with its fault.",
    ),
    "admin.logentry": ("Audit trail", "Who did what here, and why."),
    "auth.user": ("Users", "To let someone curate, give them staff status and the group Curators."),
    "auth.group": ("Groups", "What each group may do."),
}


@register.simple_tag(takes_context=True)
def result_sections(context: RequestContext) -> list[Section]:
    path = context.request.path
    folder = path.split("/")[2] if path.startswith("/results/") else None
    return [
        Section(title, f"/results/{page}", folder in (page.removesuffix("/"), *others))
        for title, page, others in _RESULTS
    ]


@register.simple_tag(takes_context=True)
def admin_sections(context: RequestContext) -> list[Section]:
    """Those that the account may open."""
    urls = {
        f"{app['app_label']}.{model['object_name'].lower()}": model["admin_url"]
        for app in context.get("available_apps") or ()
        for model in app["models"]
    }
    return [
        Section(title, url, context.request.path.startswith(url), purpose)
        for name, (title, purpose) in _ADMIN.items()
        if (url := urls.get(name))
    ]
