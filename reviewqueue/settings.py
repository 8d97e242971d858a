"""All settings, driven by the environment. `docs/settings.md` lists the variables."""

import os
from datetime import timedelta
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import dj_database_url
from csp.constants import NONE, SELF
from django.utils.functional import lazy

from citations.formats import Limits
from reviewqueue import environment as env

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and styles inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def _web_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ValueError(text)
    return text.rstrip("/")


def _issuer(text: str) -> str:
    parts = urlsplit(text)
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not parts.hostname or not (parts.scheme == "https" or is_local):
        raise ValueError(text)
    return text.removesuffix("/.well-known/openid-configuration").rstrip("/")


def _networks(text: str) -> list[IPv4Network | IPv6Network]:
    return [ip_network(part) for part in text.replace(",", " ").split()]


def _postgresql(url: str) -> dict[str, Any]:
    database = dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    if database["ENGINE"] != "django.db.backends.postgresql":
        raise ValueError(url)
    # They outlive their transaction, which a pooler such as PgBouncer does not allow.
    database["DISABLE_SERVER_SIDE_CURSORS"] = True
    database["OPTIONS"] = {"connect_timeout": 10, **database.get("OPTIONS", {})}  # type: ignore[dict-item]
    return database


# The product

HOME = env.home()
SITE_URL = env.read(
    "REVIEWQUEUE_URL", _web_address, "", "an address with no path, such as https://review.example"
)
IS_EXAMPLE = False  # The `demo` command turns it on.
WEB_THREADS = env.count("REVIEWQUEUE_WEB_THREADS", 16)
HOLD_SECONDS = env.count("REVIEWQUEUE_HOLD_SECONDS", 300)
LEASE_SECONDS = env.count("REVIEWQUEUE_LEASE_SECONDS", 30)
WEBHOOK_ALLOWED_NETWORKS: list[IPv4Network | IPv6Network] = env.read(
    "REVIEWQUEUE_WEBHOOK_ALLOWED_NETWORKS", _networks, [], "ranges such as 10.1.0.0/16, with commas"
)
SUSPECT_CALLS = env.count("REVIEWQUEUE_SUSPECT_CALLS", 3)
TRACE_WAIT = env.count("REVIEWQUEUE_TRACE_WAIT", 20, least=0)
LIMITS = Limits(
    record_bytes=env.count("REVIEWQUEUE_MAX_RECORD_BYTES", Limits().record_bytes),
    chunks=env.count("REVIEWQUEUE_MAX_CHUNKS", Limits().chunks),
    citations=env.count("REVIEWQUEUE_MAX_CITATIONS", Limits().citations),
    claims=env.count("REVIEWQUEUE_MAX_CLAIMS", Limits().claims),
    answer_characters=env.count("REVIEWQUEUE_MAX_ANSWER_CHARACTERS", Limits().answer_characters),
    trace_spans=env.count("REVIEWQUEUE_MAX_TRACE_SPANS", Limits().trace_spans),
    trace_bytes=env.count("REVIEWQUEUE_MAX_TRACE_BYTES", Limits().trace_bytes),
    nesting=env.count("REVIEWQUEUE_MAX_NESTING", Limits().nesting),
    body_bytes=env.count("REVIEWQUEUE_MAX_BODY_BYTES", Limits().body_bytes),
    upload_bytes=env.count("REVIEWQUEUE_MAX_UPLOAD_BYTES", Limits().upload_bytes),
)

# Storage

_SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "reviewqueue.sqlite3",
    "CONN_MAX_AGE": None,
    "OPTIONS": {
        # Without IMMEDIATE, a transaction that reads and then writes fails instead of waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # With the usual 1,000 pages of log, an import writes each index page many times.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; "
        "PRAGMA wal_autocheckpoint=8000",
    },
}
DATABASES = {
    "default": env.read(
        "DATABASE_URL", _postgresql, _SQLITE, "postgresql://USER:PASSWORD@HOST:PORT/NAME"
    )
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = LIMITS.record_bytes

# Jobs. Owed work is a row in the database; the broker only carries wake-ups.

CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL", "")

# Mail

EMAIL_HOST = os.environ.get("REVIEWQUEUE_EMAIL_HOST", "")
EMAIL_PORT = env.count("REVIEWQUEUE_EMAIL_PORT", 587)
EMAIL_HOST_USER = os.environ.get("REVIEWQUEUE_EMAIL_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("REVIEWQUEUE_EMAIL_PASSWORD", "")
EMAIL_USE_TLS = env.flag("REVIEWQUEUE_EMAIL_TLS", default=True)
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("REVIEWQUEUE_EMAIL_FROM", "reviewqueue@localhost")

# Security

DEBUG = env.flag("REVIEWQUEUE_DEBUG")
# Lazy, so that commands with no database leave no data folder behind.
SECRET_KEY = os.environ.get("REVIEWQUEUE_SECRET_KEY") or lazy(env.stored_secret, str)(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.items("REVIEWQUEUE_ALLOWED_HOSTS")]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    # An OTLP exporter takes a redirect for success, and drops its spans.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^(api/public/otel/)?v1/(traces|logs|metrics)$"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True  # The host name is ours alone.
# No server of ours speaks TLS, so an https address has a proxy in front.
PROXIES = env.count("REVIEWQUEUE_PROXIES", int(SITE_URL.startswith("https:")), least=0)
SESSION_COOKIE_NAME = "reviewqueue_session"
CSRF_COOKIE_NAME = "reviewqueue_csrf"
CSRF_FAILURE_VIEW = "reviewqueue.views.errors.stale_form"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

AUTH_USER_MODEL = "reviewqueue.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT = env.count("REVIEWQUEUE_SIGN_IN_TRIES", 5)
AXES_COOLOFF_TIME = timedelta(minutes=15)
# The two together, so that a stranger locks nobody out but themselves.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "reviewqueue.clients.address"
AXES_LOCKOUT_CALLABLE = "reviewqueue.views.sign_in.locked_out"
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

# Single sign-on

OIDC_ISSUER = env.read("REVIEWQUEUE_OIDC_ISSUER", _issuer, "", "the provider's https address")
OIDC_CLIENT_ID = os.environ.get("REVIEWQUEUE_OIDC_CLIENT_ID", "").strip()
OIDC_CLIENT_SECRET = os.environ.get("REVIEWQUEUE_OIDC_CLIENT_SECRET", "").strip()
OIDC_SCOPES = env.items("REVIEWQUEUE_OIDC_SCOPES") or ["email", "profile"]
OIDC_GROUPS_CLAIM = os.environ.get("REVIEWQUEUE_OIDC_GROUPS_CLAIM", "").strip() or "groups"
OIDC_HOURS = env.count("REVIEWQUEUE_OIDC_HOURS", 12)
PASSWORDS = env.flag("REVIEWQUEUE_PASSWORDS", default=True)

# Django

INSTALLED_APPS = [
    "reviewqueue",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "template_partials.apps.SimpleAppConfig",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "reviewqueue.urls"
WSGI_APPLICATION = "reviewqueue.wsgi.application"
_LOADERS = [
    "django.template.loaders.filesystem.Loader",
    "django.template.loaders.app_directories.Loader",
]
TEMPLATES = [
    {
        "BACKEND": "reviewqueue.templating.PrintableTemplates",
        "NAME": "django",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "loaders": [
                (
                    "template_partials.loader.Loader",
                    [("django.template.loaders.cached.Loader", _LOADERS)],
                )
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "reviewqueue.templatetags.display",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "reviewqueue.templating.site",
            ],
        },
    }
]
FORM_RENDERER = "reviewqueue.templating.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

USE_I18N = False
TIME_ZONE = env.read(
    "REVIEWQUEUE_TIME_ZONE", lambda name: ZoneInfo(name).key, "UTC", "a zone such as Europe/Paris"
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "reviewqueue.logs.PrivateFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "axes": {"level": "ERROR"},  # The audit log has the lockouts.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
