"""Servers that belong to the tests, and so may be crashed and flushed."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis

from tests.system.processes import Process, free_port, is_listening


def postgres_program(name):
    """Debian keeps the server's programs off PATH, where only `pg_config` knows."""
    folder = subprocess.check_output(["pg_config", "--bindir"], text=True).strip()
    return Path(folder) / name


class Postgres:
    """A new cluster in a temporary folder, for the length of a `with`."""

    def __init__(self, *settings):
        self.port, self._settings = free_port(), settings
        self._names = (f"ladderhouse_{n}" for n in itertools.count())

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="ladderhouse-postgres-"))
        options = {"cwd": self._folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            options["user"] = "nobody"
            shutil.chown(self._folder, "nobody")
        initdb = [postgres_program("initdb"), "--username=ladderhouse", "--auth=trust", "--no-sync"]
        initdb += ["--encoding=UTF8", "--locale=C", "data"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        command = [postgres_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", self.port]
        for setting in "unix_socket_directories=", "max_connections=200", *self._settings:
            command += ["-c", setting]
        self._process = Process(command, self._folder / "postgres.log", self._answers, **options)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        if not self._process.is_running:
            self._process.start().wait_until_ready()

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover from the log."""
        self._process.stop(signal.SIGQUIT)

    def restart(self):
        self.crash()
        self.start()

    def url(self, database):
        return f"postgres://ladderhouse@127.0.0.1:{self.port}/{database}"

    def create_database(self, template="template1"):
        name = next(self._names)
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def _answers(self, _process):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def pgbouncer(folder, database_url, **settings):
    """Yields the same database's address through the pooler."""
    port, direct = free_port(), urlsplit(database_url)
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    settings |= {"auth_type": "any"} | ({"user": "nobody"} if os.geteuid() == 0 else {})
    lines = ["[databases]", f"* = host=127.0.0.1 port={direct.port} user={direct.username}"]
    lines += ["[pgbouncer]", *(f"{name} = {value}" for name, value in settings.items())]
    (file := folder / "pgbouncer.ini").write_text("\n".join(lines))
    program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"  # Only root has that on PATH.
    process = Process([program, file], folder / "pgbouncer.log", lambda _: is_listening(port))
    try:
        process.start().wait_until_ready()
        yield database_url.replace(f":{direct.port}/", f":{port}/")
    finally:
        process.kill()


class Redis:
    """A server that keeps nothing on disk, for the length of a `with`.

    With a `certificate`, whose file also holds its key, it speaks only TLS.
    """

    def __init__(self, folder, certificate=None):
        self.port = free_port()
        self.url = f"{'rediss' if certificate else 'redis'}://127.0.0.1:{self.port}/0"
        command = ["redis-server", "--bind", "127.0.0.1", "--save", ""]
        if certificate:
            command += ["--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no"]
            command += ["--tls-cert-file", certificate, "--tls-key-file", certificate]
        else:
            command += ["--port", self.port]
        self._process = Process(
            command, folder / "redis.log", lambda _: is_listening(self.port), cwd=folder
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()

    def start(self):
        self._process.start().wait_until_ready()

    def crash(self):
        self._process.kill()

    def restart(self):
        self.crash()
        self.start()

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()
