from typing import Any
from urllib.parse import urlsplit

import environ

#: A mail server on one of these greets in plain text, whatever the URL says.
_STARTTLS_PORTS = (25, 587)


class LiteralEnv(environ.Env):
    """django-environ takes a value that begins with `$` for the name of another variable."""

    def get_value(self, var: str, cast: Any = None, *args: Any, **kwargs: Any) -> Any:
        typed = self.ENVIRON.get(var, "")
        if typed.startswith("$"):
            return self.parse_value(typed, cast)
        return super().get_value(var, cast, *args, **kwargs)


def mail_settings(url: str) -> dict[str, Any]:
    """`smtps` means TLS from the first byte, where django-environ takes it for STARTTLS."""
    config = environ.Env.email_url_config(url)
    if urlsplit(url).scheme == "smtps" and config["EMAIL_PORT"] not in _STARTTLS_PORTS:
        config |= {"EMAIL_USE_TLS": False, "EMAIL_USE_SSL": True}
    return config
