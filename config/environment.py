import os
from typing import Any
from urllib.parse import urlsplit

import environ

#: A mail server on one of these greets in plain text, whatever the URL says.
_STARTTLS_PORTS = (25, 587)
#: These say how a site is served. Any other may name a service or a secret of the real site's.
_READ_BY_THE_DEMO = (
    "ALLOWED_HOSTS",
    "DEBUG",
    "LADDERHOUSE_CLIENT_TIMEOUT",
    "LADDERHOUSE_DATA_DIR",
    "LADDERHOUSE_EVENT_DAYS",
    "LADDERHOUSE_PROXIES",
    "LADDERHOUSE_RATE_LIMIT",
    "LADDERHOUSE_SERVED_URL",
    "LADDERHOUSE_SERVER_RATE_LIMIT",
    "LADDERHOUSE_URL",
    "LOG_LEVEL",
    "TIME_ZONE",
)


class LiteralEnv(environ.Env):
    """django-environ takes a value that begins with `$` for the name of another variable."""

    def get_value(self, var: str, cast: Any = None, *args: Any, **kwargs: Any) -> Any:
        typed = self.ENVIRON.get(var, "")
        if typed.startswith("$"):
            return self.parse_value(typed, cast)
        return super().get_value(var, cast, *args, **kwargs)

    def narrow_to_the_demo(self) -> None:
        self.ENVIRON = {name: os.environ[name] for name in _READ_BY_THE_DEMO if name in os.environ}


def forget_celery_variables() -> None:
    """Celery reads these itself, and would prefer a broker named there to the embedded one."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]


def mail_settings(url: str) -> dict[str, Any]:
    """`smtps` means TLS from the first byte, where django-environ takes it for STARTTLS."""
    config = environ.Env.email_url_config(url)
    if urlsplit(url).scheme == "smtps" and config["EMAIL_PORT"] not in _STARTTLS_PORTS:
        config |= {"EMAIL_USE_TLS": False, "EMAIL_USE_SSL": True}
    return config
