import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "simrepair_site.settings")

application = get_wsgi_application()

# Load the views and their addresses now, so that the first visitor does not wait and forked workers share the memory.
reverse("results")
gc.freeze()  # Or a full collection, about 90 ms, lands on some early request in every worker.
