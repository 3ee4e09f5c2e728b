"""Curation without a shell. Every change is written to the dataset folder, so it outlives the index."""

from django.contrib import admin

from gallery.admin import episodes, operations, revisions

__all__ = ["episodes", "operations", "revisions"]

admin.site.site_header = admin.site.site_title = "SimRepair curation"
admin.site.index_title = "Curation"
admin.site.enable_nav_sidebar = False
