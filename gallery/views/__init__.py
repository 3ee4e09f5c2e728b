"""A view fetches and renders. Each module lists its own `urlpatterns`."""
