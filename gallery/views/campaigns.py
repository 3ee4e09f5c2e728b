"""Campaigns: what each has run, and spent against its budget."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.accounts import accounts
from gallery.models import Campaign, Configuration


@require_safe
def campaign_list(request: HttpRequest) -> HttpResponse:
    spent = accounts("campaign")
    rows = [(campaign, spent[campaign.pk]) for campaign in Campaign.objects.all()]
    return render(request, "results/campaigns.html", {"rows": rows})


@require_safe
def campaign_page(request: HttpRequest, campaign_id: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=campaign_id)
    shares = accounts("configuration", campaign=campaign_id)
    context = {
        "campaign": campaign,
        "account": accounts("campaign", campaign=campaign_id)[campaign_id],
        "rows": [(row, shares[row.pk]) for row in Configuration.objects.filter(tally__campaign=campaign)],
    }
    return render(request, "results/campaign.html", context)


urlpatterns = [
    path("results/campaigns/", campaign_list, name="campaigns"),
    path("results/campaigns/<slug:campaign_id>/", campaign_page, name="campaign"),
]
