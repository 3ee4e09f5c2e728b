"""Model configurations: each one's settings, and the difference between two."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.accounts import accounts
from gallery.models import Campaign, Configuration
from gallery.views.menus import Menu


@require_safe
def configuration_list(request: HttpRequest) -> HttpResponse:
    spent = accounts("configuration")
    rows = [(configuration, spent[configuration.pk]) for configuration in Configuration.objects.all()]
    return render(request, "results/configurations.html", {"rows": rows})


@require_safe
def configuration_page(request: HttpRequest, model_config_id: str) -> HttpResponse:
    configuration = get_object_or_404(Configuration, pk=model_config_id)
    others = {row.pk: row for row in Configuration.objects.exclude(pk=model_config_id)}
    other = others.get(request.GET.get("against", ""))
    ours, theirs = configuration.settings, (other or configuration).settings
    settings = [(name, ours.get(name), theirs.get(name)) for name in {**ours, **theirs}]
    shares = accounts("campaign", configuration=model_config_id)
    choices = ((pk, str(row)) for pk, row in others.items())
    context = {
        "configuration": configuration,
        "other": other,
        "settings": settings,
        "differences": sum(one != two for _, one, two in settings),
        "menus": [Menu.of(request, "against", "Compare with", choices, blank="No other")],
        "rows": [
            (row, shares[row.pk]) for row in Campaign.objects.filter(tally__configuration=configuration)
        ],
    }
    return render(request, "results/configuration.html", context)


urlpatterns = [
    path("results/configs/", configuration_list, name="configurations"),
    path("results/configs/<slug:model_config_id>/", configuration_page, name="configuration"),
]
