"""gunicorn's configuration."""

import os

from simrepair_site.settings import LOGGING

workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
threads = 8
preload_app = True
timeout = 300  # A curator's upload is qualified within its request.
graceful_timeout = 2
logconfig_dict = LOGGING
control_socket_disable = True
