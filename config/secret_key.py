"""The generated secret key, for installations that set none."""

import secrets
from pathlib import Path

from filelock import FileLock


def stored_secret_key(data_dir: Path) -> str:
    path = data_dir / "secret_key"
    # Several processes may start together, and all must end up with the same key.
    with FileLock(data_dir / "secret_key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
