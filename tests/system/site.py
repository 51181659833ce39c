"""One installation, driven from outside as its operator and its games would drive it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import requests

from tests.system.processes import Process, free_port

CHECKOUT = Path(__file__).resolve().parents[2]
MANAGE = (sys.executable, CHECKOUT / "manage.py")
_SQLITE_FILE = "ladderhouse.sqlite3"
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR")


class Site:
    """With no `DATABASE_URL` or `CELERY_BROKER_URL` among its settings, it is an embedded one."""

    def __init__(self, folder, program=MANAGE, **settings):
        folder.mkdir(exist_ok=True)
        self.folder, self.program = folder, program
        self.data_dir = folder / "data"
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment |= {"LADDERHOUSE_DATA_DIR": str(self.data_dir), **settings}
        self.webs, self.workers, self.beats = [], [], []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()

    @property
    def processes(self):
        return [*self.webs, *self.workers, *self.beats]

    @property
    def url(self):
        return self.webs[0].url

    def start_from(self, other):
        """Copy a stopped embedded site's database."""
        self.data_dir.mkdir(exist_ok=True)
        shutil.copy(other.data_dir / _SQLITE_FILE, self.data_dir)
        return self

    def start(self, webs=1, workers=1, beat=True):
        """Start these side by side, and wait for them all. An embedded site needs only `serve`."""
        started = [self.add_web() for _ in range(webs)]
        if "CELERY_BROKER_URL" in self.environment:
            started += [self.add_worker() for _ in range(workers)]
            started += [self.add_beat()] if beat else []
        for process in started:
            process.wait_until_ready()
        return self

    def add_web(self, *options):
        """Start `serve` on a port of its own. The process has a `port` and a `url`."""
        port = free_port()
        command = [*self.program, "serve", "--port", port, "--workers", 1, *options]
        web = self._add(self.webs, "web", command, "Ctrl-C stops it.")
        web.port, web.url = port, f"http://127.0.0.1:{port}"
        return web

    def add_gunicorn(self):
        """The same on a plain WSGI server."""
        port = free_port()
        options = ["--bind", f"127.0.0.1:{port}", "--threads", 4, "--no-control-socket"]
        command = [sys.executable, "-m", "gunicorn", "config.wsgi", *options]
        web = self._add(self.webs, "web", command, "Booting worker", PYTHONPATH=str(CHECKOUT))
        web.port, web.url = port, f"http://127.0.0.1:{port}"
        return web

    def add_worker(self):
        name = f"--hostname=worker{len(self.workers)}"
        return self._add_celery(self.workers, "worker", " ready.", name)

    def add_beat(self):
        return self._add_celery(self.beats, "beat", "beat: Starting")

    def run(self, *arguments, check=True):
        """Run one of our commands to its end."""
        done = subprocess.run(
            [str(word) for word in (*self.program, *arguments)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, f"{arguments}:\n{done.stdout}{done.stderr}"
        return done

    def python(self, code):
        """Run code with Django set up, and return what it prints."""
        return self.run("shell", "--no-imports", "--command", code).stdout.strip()

    def create_ladder(self, path="chess/blitz", preset="tiered"):
        """Create a format, and return a key for its game."""
        self.run("create_format", path, "--preset", preset)
        can = "--can=read,report,queue,correct"
        return self.run("create_api_key", path.partition("/")[0], can).stdout.strip()

    def query(self, sql):
        """Read the database directly, and return the rows."""
        url = self.environment.get("DATABASE_URL")
        file = self.data_dir / _SQLITE_FILE
        with closing(psycopg.connect(url) if url else sqlite3.connect(file, 30)) as connection:
            return connection.execute(sql).fetchall()

    def _add_celery(self, group, role, ready_line, *options):
        celery = [sys.executable, "-m", "celery", "-A", "config"]
        command = [*celery, role, "--loglevel=INFO", *options]
        return self._add(group, role, command, ready_line, PYTHONPATH=str(CHECKOUT))

    def _add(self, group, role, command, ready_line, **settings):
        process = Process(
            command,
            self.folder / f"{role}{len(group)}.log",
            lambda process: ready_line in process.log,
            env=self.environment | settings,
            cwd=self.folder,
        )
        group.append(process)
        return process.start()


def game_server(key=None):
    """An HTTP session that sends a game's key, and never goes through a proxy."""
    session = requests.Session()
    session.trust_env = False
    if key:
        session.headers["Authorization"] = f"Bearer {key}"
    return session
