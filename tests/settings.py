"""The real settings, with a scratch data folder. `DATABASE_URL` picks the database."""

import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="ladderhouse-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["LADDERHOUSE_DATA_DIR"] = _scratch
os.environ.setdefault("DATABASE_URL", "")  # so that a `.env` file cannot name a real one

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES  # noqa: E402

_database = DATABASES["default"]
if "sqlite" in _database["ENGINE"]:
    # A file, not memory, so that threads and other processes meet real locks.
    _database["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
else:
    _database["TEST"] = {"NAME": f"test_ladderhouse_{os.getpid()}"}

TIME_ZONE, TIME_ZONE_IS_SET = "UTC", False
# Otherwise each test's client would list every static file before its first request.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
