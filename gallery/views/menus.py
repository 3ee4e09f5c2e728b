"""The drop-down menus of a filter bar."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from gallery.filters import choices_of
from gallery.models import Campaign
from grading.records.objective import DefectFamily
from grading.records.tasks import Suite


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    choices: list[tuple[str, str]]
    chosen: str

    @classmethod
    def of(
        cls,
        request: HttpRequest,
        name: str,
        label: str,
        choices: Iterable[tuple[str, str]],
        blank: str = "Any",
    ) -> "Menu":
        """With no `blank` entry, the first choice is the default."""
        return cls(name, label, [*([("", blank)] if blank else []), *choices], request.GET.get(name, ""))

    @property
    def options(self) -> SafeString:
        """Written here because a template loop costs ten times as much, and a menu may list hundreds."""
        return mark_safe(
            "".join(
                f'<option value="{escape(value)}"{" selected" * (value == self.chosen)}>{escape(text)}</option>'
                for value, text in self.choices
            )
        )


def campaign_menu(request: HttpRequest) -> Menu:
    campaigns = Campaign.objects.values_list("pk", flat=True)
    return Menu.of(request, "campaign", "Campaign", ((campaign, campaign) for campaign in campaigns))


def family_menu(request: HttpRequest) -> Menu:
    return Menu.of(request, "family", "Defect family", choices_of(DefectFamily))


def scope_menus(request: HttpRequest) -> list[Menu]:
    suites = Menu.of(request, "suite", "Suite", choices_of(Suite), blank="")
    return [campaign_menu(request), suites, family_menu(request)]
