"""A client that is generated from a running site's OpenAPI document."""

import subprocess
import sys
from importlib import import_module

from tests.system.site import game_server


class GeneratedClient:
    """It is made in a folder named `package`, since Python would not import one name twice."""

    def __init__(self, site, key, package, monkeypatch):
        self.document = game_server().get(f"{site.url}/api/v1/openapi.json")
        (site.folder / "openapi.json").write_text(self.document.text)
        (site.folder / "generator.yaml").write_text("post_hooks: []")
        options = "--path openapi.json --config generator.yaml --meta none --fail-on-warning"
        command = [sys.executable, "-m", "openapi_python_client", "generate", *options.split()]
        command += ["--output-path", package]
        run = subprocess.run(command, cwd=site.folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        files = site.folder.glob(f"{package}/api/*/[a-z]*.py")
        self.modules = {
            file.stem: f"{package}.api.{file.parent.name}.{file.stem}" for file in files
        }
        monkeypatch.syspath_prepend(site.folder)
        self.models = import_module(f"{package}.models")
        self._client = import_module(package).AuthenticatedClient(
            site.url, token=key, httpx_args={"trust_env": False}
        )

    def call(self, name, **arguments):
        response = import_module(self.modules[name]).sync_detailed(client=self._client, **arguments)
        assert response.status_code < 300, (name, arguments, response.content)
        return response.parsed
