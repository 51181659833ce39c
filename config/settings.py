"""Every setting comes from the environment, or from a `.env` file in the working folder."""

import sqlite3
from pathlib import Path
from urllib.parse import urlsplit

from csp.constants import NONE, SELF
from platformdirs import user_data_path

from config.environment import LiteralEnv, forget_celery_variables, mail_settings
from config.secret_key import stored_secret_key

env = LiteralEnv()
env.read_env(Path.cwd() / ".env")

# A wheel carries the templates and static files inside this package; a checkout, beside it.
_PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = _PACKAGE_DIR if (_PACKAGE_DIR / "templates").is_dir() else _PACKAGE_DIR.parent

DEMO = env.bool("LADDERHOUSE_DEMO", default=False)
if DEMO:
    env.narrow_to_the_demo()
_data_root = Path(env.str("LADDERHOUSE_DATA_DIR", default="") or user_data_path("ladderhouse"))
DATA_DIR = (_data_root / "demo" if DEMO else _data_root).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = env.bool("DEBUG", default=False)
SECRET_KEY = env.str("SECRET_KEY", default="") or stored_secret_key(DATA_DIR)

_served_url = env.str("LADDERHOUSE_SERVED_URL", default="http://127.0.0.1:8000")  # set by `serve`
SITE_URL = (env.str("LADDERHOUSE_URL", default="") or _served_url).rstrip("/")
ALLOWED_HOSTS = [
    urlsplit(SITE_URL).hostname,
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.list("ALLOWED_HOSTS", default=[]),
]

# An https address means that a proxy ends TLS in front of us, and says so in its headers.
_IS_HTTPS = urlsplit(SITE_URL).scheme == "https"
TRUSTED_PROXIES = env.int("LADDERHOUSE_PROXIES", default=1 if _IS_HTTPS else 0)
if _IS_HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # Probes go round the proxy.
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for HSTS on every subdomain, and for preloading: not ours to promise.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

METRICS_TOKEN = env.str("LADDERHOUSE_METRICS_TOKEN", default="")

# Requests a minute from one address, and with one key, to one web process. 0 lifts the limit.
RATE_LIMIT = env.int("LADDERHOUSE_RATE_LIMIT", default=6_000)
SERVER_RATE_LIMIT = env.int("LADDERHOUSE_SERVER_RATE_LIMIT", default=600_000)

# Seconds that a client may stall, in sending a request or in reading the answer.
CLIENT_TIMEOUT = env.int("LADDERHOUSE_CLIENT_TIMEOUT", default=30)

EVENT_DAYS = env.int("LADDERHOUSE_EVENT_DAYS", default=7)

# Database

_database_url = env.str("DATABASE_URL", default="")
_database = (
    env.db_url_config(_database_url)
    if _database_url
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "ladderhouse.sqlite3"}
)
if _database["ENGINE"] == "django.db.backends.sqlite3":
    if sqlite3.sqlite_version_info < (3, 35):  # That version brought RETURNING.
        raise SystemExit(
            f"Ladderhouse needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}."
            " Use a newer Python or SQLite, or set DATABASE_URL to a PostgreSQL database."
        )
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
    }
elif _database["ENGINE"] == "django.db.backends.postgresql":
    # A server that has vanished should mean a 503, not a request that hangs.
    _timeouts = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 10}
    _given = env.db_url_config(_database_url).get("OPTIONS", {})
    _database["OPTIONS"] = _timeouts | _given
else:
    raise SystemExit("DATABASE_URL must begin with postgres:// or sqlite://.")
DATABASES = {"default": {"CONN_MAX_AGE": None, **_database}}
_is_embedded = "sqlite" in _database["ENGINE"] and not DEMO
AUTOMATIC_BACKUPS = env.bool("LADDERHOUSE_BACKUPS", default=_is_embedded)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Holds a season open for a result that ended in it. Seasons and the queue meet only here.
PENDING_RESULT_CHECK = "matchmaking.reporting.reports.is_report_pending"
# These name winners in chat. The feed lies below seasons and tournaments, so cannot import them.
FINAL_STANDINGS = "seasons.tables.final_standings"
TOURNAMENT_NAMES = "matchmaking.tournaments.reading.names_for_chat"

# Celery

BROKER_URL = env.str("CELERY_BROKER_URL", default="")
if not BROKER_URL:
    forget_celery_variables()

# Django

INSTALLED_APPS = [
    "config",
    "pages",
    "ratings",
    "seasons",
    "matchmaking",
    "matchmaking.tournaments",
    "config.operations.admin_app.StaffConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.discord",
    "allauth.socialaccount.providers.openid",
    "allauth.socialaccount.providers.steam",
    "django_htmx",
    "ninja",
]

MIDDLEWARE = [
    "config.middleware.logs.RequestLogMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "config.middleware.language.LanguageMiddleware",
    "config.middleware.failures.FailureMiddleware",
    "config.middleware.limits.RateLimitMiddleware",
    "config.middleware.privacy.PrivacyMiddleware",
    "config.middleware.time_zone.TimeZoneMiddleware",
    "config.middleware.api_shortcut.ApiShortcutMiddleware",
    "config.middleware.limits.SizeLimitMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "config.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "libraries": {"staff_overview": "config.operations.overview"},
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # So there is no collectstatic step.
MEDIA_ROOT = DATA_DIR / "uploads"

# Once set, it overrides the zone in Site settings.
TIME_ZONE_IS_SET = bool(env.str("TIME_ZONE", default=""))
TIME_ZONE = env.str("TIME_ZONE", default="") or "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [
    ("en", "English"),
    ("de", "Deutsch"),
    ("es", "Español"),
    ("fr", "Français"),
    ("pt-br", "Português (Brasil)"),
]
LOCALE_PATHS = [_PACKAGE_DIR / "locale"]

DATA_UPLOAD_MAX_MEMORY_SIZE = 4 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 3000  # Enough for admin's form for a match of 256.

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

# Accounts

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "ratings.accounts.backends.LinkBackend",
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "me"
CSRF_FAILURE_VIEW = "pages.accounts.double_clicks.refuse_unless_repeated"

# It holds the sign-in throttle, which every web process must share.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "ladderhouse_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# Without a mail server nothing is sent, and nothing is logged: a reset link is a credential.
SENDS_EMAIL = bool(env.str("EMAIL_URL", default=""))
globals().update(mail_settings(env.str("EMAIL_URL", default="") or "dummymail://"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", default=f"ladderhouse@{urlsplit(SITE_URL).hostname}")

ACCOUNT_ADAPTER = "pages.accounts.adapters.AccountAdapter"
ACCOUNT_FORMS = {"signup": "pages.accounts.forms.PlayerSignupForm"}
ACCOUNT_SIGNUP_FIELDS = ["username*", *(["email"] if SENDS_EMAIL else []), "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "optional" if SENDS_EMAIL else "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_PREVENT_ENUMERATION = "strict"  # sign-up takes an address that is in use, like any other
ACCOUNT_REAUTHENTICATION_REQUIRED = True  # so that a sign-in link cannot redirect a password reset

SOCIALACCOUNT_ADAPTER = "pages.accounts.adapters.SocialAccountAdapter"
# Signing in with one of these claims the player `discord:ID` or `steam:ID`.
CLAIMING_PROVIDERS = env.list("LADDERHOUSE_CLAIM_PLAYERS", default=[])
if not {"discord", "steam"}.issuperset(CLAIMING_PROVIDERS):
    raise SystemExit("LADDERHOUSE_CLAIM_PLAYERS must be discord, steam or discord,steam.")
SOCIALACCOUNT_PROVIDERS = {}
if _discord_id := env.str("DISCORD_CLIENT_ID", default=""):
    _discord = {"client_id": _discord_id, "secret": env.str("DISCORD_CLIENT_SECRET")}
    SOCIALACCOUNT_PROVIDERS["discord"] = {"APP": _discord}
if _steam_key := env.str("STEAM_API_KEY", default=""):
    SOCIALACCOUNT_PROVIDERS["steam"] = {"APP": {"client_id": "steam", "secret": _steam_key}}

# Logs

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"links": {"()": "config.middleware.logs.HideLinks"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["links"]}
    },
    "root": {"handlers": ["stderr"], "level": env.str("LOG_LEVEL", default="WARNING").upper()},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        # Below this they log each tick, or URLs and tokens in full.
        **{
            name: {"level": "WARNING"}
            for name in ("celery.app.trace", "celery.worker.strategy", "urllib3", "oauthlib")
        },
    },
}
