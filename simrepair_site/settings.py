"""Django's settings. Everything that varies comes from the environment, and docs/settings.md lists it all."""

import secrets
from pathlib import Path
from urllib.parse import urlsplit

import django
import django_stubs_ext
import environ
from filelock import FileLock

from grading.dataset.state import state_folder
from grading.records.digests import canonical_hash, sha256_of_file

django_stubs_ext.monkeypatch()  # Lets Django's classes take type parameters.
env = environ.Env()

DATASET = Path(env.str("SIMREPAIR_DATASET", ".")).resolve()
STATE = state_folder(DATASET)
STATE.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret_key() -> str:
    path = STATE / "secret-key"
    with FileLock(STATE / "secret-key.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = env.str("SIMREPAIR_SECRET_KEY", "") or _stored_secret_key()
DEBUG = env.bool("SIMREPAIR_DEBUG", False)

# The public address decides the rest: with https, everything that should be strict is.
_public = urlsplit(env.str("SIMREPAIR_URL", ""))
_https = _public.scheme == "https"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if _public.netloc else []
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _https
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _https else None
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]

INSTALLED_APPS = [
    "gallery",
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py loads the admin, so that `index` need not.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.sitemaps",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "gallery.middleware.policy_headers",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "gallery.middleware.CompressPages",
    "django.middleware.http.ConditionalGetMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "gallery.middleware.refuse_large_bodies",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "gallery.middleware.ExplainRefusals",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "simrepair_site.urls"
WSGI_APPLICATION = "simrepair_site.wsgi.application"
USE_I18N = False
TIME_ZONE = "UTC"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_sqlite = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": STATE / "index.sqlite3",
    "OPTIONS": {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA mmap_size=1073741824",
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    },
}
_database = env.db_url("DATABASE_URL") if env.str("DATABASE_URL", "") else _sqlite
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}}

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{validator}Validator"}
    for validator in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # Hours.
AXES_ENABLE_ADMIN = False
AXES_RESET_ON_SUCCESS = True
AXES_CLIENT_IP_CALLABLE = "gallery.middleware.client_address"

# A wheel carries these two folders inside this package; a checkout keeps them beside it.
_package = Path(__file__).parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "gallery.templatetags.catalogue"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# One digest in the prefix makes every static URL immutable, and lets ES modules import each other by name.
_static_files = sorted(path for path in (_assets / "static").rglob("*") if path.is_file())
_static_digest = canonical_hash([django.__version__, *map(sha256_of_file, _static_files)])[:12]
STATIC_URL = f"/static/{_static_digest}/"
STATICFILES_DIRS = [_assets / "static"]
COLLECTED_STATIC = Path(env.str("SIMREPAIR_STATIC_ROOT", str(STATE / "static"))) / _static_digest
STATIC_ROOT = COLLECTED_STATIC if COLLECTED_STATIC.is_dir() or "SIMREPAIR_STATIC_ROOT" in env else None
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}
WHITENOISE_USE_FINDERS = not COLLECTED_STATIC.is_dir()
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.AnonRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"anon": env.str("SIMREPAIR_API_RATE", "1200/minute")},
    "NUM_PROXIES": env.int("SIMREPAIR_PROXY_COUNT", 1 if _https else 0),
}
SPECTACULAR_SETTINGS = {
    "TITLE": "SimRepair API",
    "DESCRIPTION": "Read-only. Everything on the site's pages, from the same queries.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
}

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or "filesystem://"
if CELERY_BROKER_URL == "filesystem://":
    (STATE / "queue").mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT = "simrepair_site.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(STATE / "queue"),
        "data_folder_out": str(STATE / "queue"),
        "control_folder": str(STATE / "queue"),
        "polling_interval": 0.1,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(message)s",
            "timestamp": True,
        },
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": env.str("SIMREPAIR_LOG_FORMAT", "json" if _public.netloc else "text"),
        }
    },
    "root": {"handlers": ["stderr"], "level": env.str("SIMREPAIR_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": [], "level": "NOTSET"},
        "gunicorn.access": {"level": "NOTSET", "propagate": True},
        "gunicorn.error": {"level": "NOTSET", "propagate": True},
        "kombu.connection": {"level": "ERROR"},  # It warns that the filesystem transport has no host.
    },
}
