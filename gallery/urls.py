from django.urls import include, path

_VIEWS = (
    "discovery",
    "listing",
    "task_results",
    "rankings",
    "matrix",
    "campaigns",
    "configurations",
    "compare",
    "episodes",
    "objective",
    "visual",
    "physical",
    "trajectory",
    "candidate_files",
)

urlpatterns = [path("", include(f"gallery.views.{module}")) for module in _VIEWS]
urlpatterns += [path("api/", include("gallery.api.urls"))]
