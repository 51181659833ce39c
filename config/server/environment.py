from typing import Any

import environ


class LiteralEnv(environ.Env):
    """django-environ takes a value that begins with `$` for the name of another variable."""

    def get_value(self, var: str, cast: Any = None, *args: Any, **kwargs: Any) -> Any:
        typed = self.ENVIRON.get(var, "")
        if typed.startswith("$"):
            return self.parse_value(typed, cast)
        return super().get_value(var, cast, *args, **kwargs)
