"""The recipe for a public address, with the real Caddy and its own certificates on loopback."""

import re
import shlex
import subprocess

from tests.system.processes import Process, free_port, is_listening, wait_for
from tests.system.site import Site, game_server

ON_LOOPBACK_ALONE = """{{
 admin off
 skip_install_trust
 default_bind 127.0.0.1
 http_port {http}
 https_port {https}
}}
"""


def test_the_written_files_serve_https_and_the_doctor_follows_each_step(tmp_path, migrated_site):
    site, port, https = Site(tmp_path / "100% our club"), free_port(), free_port()
    site.start_from(migrated_site).create_ladder()
    (site.folder / ".env").write_text("LOG_LEVEL=INFO\nLADDERHOUSE_URL=http://old\n")
    assert "not a domain" in site.run("host_site", "club {", check=False).stderr
    site.run("host_site", "https://Bücher.example/", "--port", port)
    written = (site.folder / ".env").read_text()
    assert written.startswith("LOG_LEVEL=INFO\nLADDERHOUSE_URL=https://xn--bcher-kva.example\n")

    unit = site.folder / "ladderhouse.service"
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, "ladderhouse.service" in verified.stderr) == (0, False)
    said = dict(re.findall(r"(?m)^(\w+)=(.*)", unit.read_text().replace("%%", "%")))
    assert said["WorkingDirectory"] == str(site.folder)

    # From here on the domain is this machine's own, for which Caddy issues its own certificate.
    url, caddyfile = f"https://localhost:{https}", site.folder / "Caddyfile"
    (site.folder / ".env").write_text(f"LADDERHOUSE_URL={url}\n")
    served = caddyfile.read_text().replace("xn--bcher-kva.example", "localhost")
    caddyfile.write_text(ON_LOOPBACK_ALONE.format(http=free_port(), https=https) + served)
    authority = tmp_path / ".local/share/caddy/pki/authorities/local/root.crt"
    bare = {"PATH": site.environment["PATH"], "HOME": str(tmp_path)}
    caddy = Process(
        ["caddy", "run", "--config", caddyfile],
        tmp_path / "caddy.log",
        lambda process: "certificate obtained" in process.log,
        env=bare,
    )
    web = Process(
        [*shlex.split(said["ExecStart"]), "--workers", 1],
        tmp_path / "web.log",
        lambda _: is_listening(port),
        cwd=said["WorkingDirectory"],
        env=bare | dict(pair.split("=") for pair in shlex.split(said["Environment"])),
    )

    def doctor():
        return site.run("doctor", check=False)

    try:
        caddy.start().wait_until_ready()
        before = doctor()
        assert before.returncode == 1
        assert re.search("FAULT +address .* no valid certificate", before.stdout)
        assert re.search("FAULT +workers .* Start `serve`", before.stdout)
        site.environment["REQUESTS_CA_BUNDLE"] = str(authority)
        assert "cannot reach the site" in doctor().stdout

        web.start().wait_until_ready()
        page = game_server().get(f"{url}/accounts/login/", verify=authority)
        assert (page.status_code, "Secure" in page.headers["Set-Cookie"]) == (200, True)
        wait_for(lambda: list(site.data_dir.glob("backups/*-daily.zip")), "the first backup")
        after = doctor().stdout
        for check in "address", "mail", "backups", "workers":
            assert re.search(f"ok +{check}", after), after
    finally:
        caddy.kill()
        web.kill()
