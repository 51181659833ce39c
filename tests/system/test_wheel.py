import subprocess
import sys
import sysconfig
import venv

from tests.factories import match_json
from tests.system.processes import wait_for
from tests.system.site import CHECKOUT, Site, game_server
from tests.system.test_serve import ASSET, MATCHES


def install_wheel(folder):
    """Into a new environment, which borrows this one's dependencies and so needs no network."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True)
    [wheel] = folder.glob("*.whl")
    venv.create(folder / "venv", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"]
    subprocess.run([*pip, "install", "--no-index", "--no-deps", wheel], cwd=folder, check=True)
    [packages] = folder.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "venv/bin/ladderhouse"


def test_the_installed_command_imports_and_serves_outside_the_checkout(tmp_path):
    with Site(tmp_path / "anywhere", program=[install_wheel(tmp_path)]) as site:
        assert site.python("import ratings; print(ratings.__file__)").startswith(str(tmp_path))
        (site.folder / "results.csv").write_text("date,winner,loser\n2025-03-02,Mira,Otto\n")
        site.run("import_matches", "chess/blitz", "results.csv", "--preset", "tiered")
        server = game_server(site.run("create_api_key", "chess").stdout.strip())
        site.start()

        assert server.post(site.url + MATCHES, json=match_json()).status_code in (201, 202)
        table = server.get(f"{site.url}/games/chess/blitz/").text
        assert "Mira" in table
        assets = ASSET.findall(table)
        assert "/static/ladderhouse.css" in assets
        assert all(server.get(site.url + asset).ok for asset in assets)
        wait_for(lambda: server.get(f"{site.url}/healthz").ok, "a tick")
