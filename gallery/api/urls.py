from django.urls import path
from rest_framework.routers import SimpleRouter

from gallery.api import entities, reference, statistics

router = SimpleRouter()
router.register("gallery", entities.Gallery, basename="api-gallery")
router.register("results/tasks", entities.Tasks, basename="api-task")
router.register("results/episodes", entities.Episodes, basename="api-episode")
router.register("results/campaigns", entities.Campaigns, basename="api-campaign")
router.register("results/configs", entities.Configurations, basename="api-config")

urlpatterns = [
    *router.urls,
    path("results/leaderboard/", statistics.leaderboard),
    path("results/head-to-head/", statistics.head_to_head),
    path("results/matrix/", statistics.matrix),
    path("results/filters/", statistics.filter_options),
    path("results/schema/", reference.schema),
    path("results/docs/", reference.reference, name="api-docs"),
]
