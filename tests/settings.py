"""The real settings, with a throwaway state folder. With DATABASE_URL set, tests run on that server."""

import atexit
import os
import shutil
import tempfile

_state = tempfile.mkdtemp(prefix="simrepair-test-")
atexit.register(shutil.rmtree, _state, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("SIMREPAIR_", "OPENAI_", "HF_TOKEN"))]:
    if not _name.startswith("SIMREPAIR_TEST_"):
        del os.environ[_name]
os.environ.update(
    SIMREPAIR_STATE=_state, SIMREPAIR_RENDER_QUALITY="draft", SIMREPAIR_API_RATE="100000/minute"
)
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running in the test's thread.

from simrepair_site.settings import *  # noqa: E402, F403
from simrepair_site.settings import DATABASES, STATE  # noqa: E402

del os.environ["SIMREPAIR_STATE"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(STATE / "test.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
CELERY_TASK_ALWAYS_EAGER = True  # Tests of the real worker start `simrepair serve`.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
