"""How values are written on every page. These are built in: no template needs to load them."""

import re
from datetime import datetime
from functools import lru_cache

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

from gallery.models import Configuration, Episode
from gallery.models.episodes import Grade
from grading.ranking.columns import Column

register = template.Library()

UNKNOWN = "–"

# Each state has a shape and a word as well as a colour.
_TONES = {
    "done": {"completed"},  # Not green: how an episode ended says nothing of its repair.
    "good": {"passed", "pass", "recovered", "qualified", "repaired", "met", "current"},
    "bad": {"crashed", "failed", "fail", "error", "regression", "still_broken", "withdrawn", "not_qualified"},
    "warn": {"timed_out", "step_limit", "partial", "held", "open_network", "reward_differs"},
    "cut": {"interrupted", "provider_error", "budget_spent"},
    "wait": {"pending", "queued", "running"},
}
_TONE_OF = {state: tone for tone, states in _TONES.items() for state in states}


@register.filter
def words(value: str) -> str:
    return str(value).replace("_", " ")


@register.filter
@lru_cache(maxsize=256)
def badge(state: str, tone: str = "") -> SafeString:
    """A state as a word and a shape. `tone` is good, bad, warn, cut, wait or none; known states need none."""
    return format_html('<span class="badge {}">{}</span>', tone or _TONE_OF.get(state, "none"), words(state))


@register.filter
def message(text: str | None) -> SafeString:
    """Plain text whose `backticks`, written for a terminal, become code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text or "")))


@register.filter
def digest(value: str) -> SafeString:
    """A hash, shortened, with a button that copies all of it."""
    return format_html(
        '<button type="button" class="digest" data-copy="{0}" title="Copy {0}">{1}</button>',
        value,
        value[:10],
    )


@register.filter
def number(value: float | None, places: int = 2) -> str:
    return UNKNOWN if value is None else f"{value:,.{places}f}".replace("-", "−")


@register.filter
def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.0%}"


@register.filter
def dollars(amount: float | None) -> str:
    return UNKNOWN if amount is None else f"${amount:,.{2 if amount >= 0.1 or amount == 0 else 4}f}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


@register.filter
def minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


@register.filter
def actor(configuration: Configuration) -> SafeString:
    """The one way to name a configuration, so that a script is labelled as one everywhere."""
    script = ' <span class="tag">script</span>' * configuration.scripted
    network = f" {badge('open_network')}" if configuration.open_network else ""
    link = f'<a href="/results/configs/{configuration.pk}/">{escape(configuration.label)}</a>'
    return mark_safe(link + script + network)


@register.filter
def grade_cells(episode: Episode) -> SafeString:
    """A table cell a method, each one click from its evidence."""
    if not episode.has_candidate:
        return mark_safe(f'<td class="num">{badge("no_candidate")}</td><td colspan="2"></td>')
    cell = '<td class="num"><a href="/results/episodes/{}/{}/">{}</a></td>'
    return mark_safe("".join(cell.format(episode.pk, one.method, _grade(one)) for one in episode.grades))


def _grade(grade: Grade) -> str:
    if grade.score is None:
        return badge(grade.status)
    look = score_look(grade.score, Column(grade.method, "").maximum)
    return f'<i class="mark {look}"></i>{number(grade.score)}'


def score_look(score: float, maximum: float) -> str:
    """The class of the mark that stands for a score."""
    if score >= maximum:
        return "full"
    return "part" if score else "zero"


def _demote_headings(state: StateCore) -> None:
    """A brief sits under the page's own two levels."""
    for token in state.tokens:
        if token.type.startswith("heading_"):
            token.tag = "h3"


# No HTML and no images, and no links: a brief could otherwise lead from the gallery to a reference.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.disable(["image", "link", "autolink", "reference"])
_MARKDOWN.core.ruler.push("demote_headings", _demote_headings)


@register.filter
def markdown(text: str) -> SafeString:
    html: str = _MARKDOWN.render(text).replace(' style="text-align:', ' data-align="')
    scrolling = html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace(
        "</table>", "</table></div>"
    )
    return mark_safe(scrolling)
