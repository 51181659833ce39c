import socket
import ssl
import subprocess

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from django.core.mail import EmailMessage

from config.environment import mail_settings
from ratings.site.mail_delivery import Outcome, deliver, mail_failure


@pytest.mark.parametrize(
    ("url", "mode"),
    [
        ("smtps://mail.example", "EMAIL_USE_SSL"),
        ("smtps://mail.example:465", "EMAIL_USE_SSL"),
        ("smtps://mail.example:587", "EMAIL_USE_TLS"),
        ("smtp+tls://mail.example:587", "EMAIL_USE_TLS"),
    ],
)
def test_each_url_gets_the_kind_of_tls_that_its_port_speaks(url, mode):
    config = mail_settings(url)
    assert [name for name in ("EMAIL_USE_SSL", "EMAIL_USE_TLS") if config.get(name)] == [mode]


def test_smtps_reaches_a_real_server_once_its_certificate_is_trusted(
    db, settings, tmp_path, monkeypatch
):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for name, value in mail_settings(f"smtps://127.0.0.1:{port}").items():
        setattr(settings, name, value)
    server = Controller(Sink(), "127.0.0.1", port, ssl_context=context, server_hostname="localhost")
    server.start()
    try:
        assert deliver(EmailMessage(to=["ann@example.com"])) == Outcome.CANNOT_SEND
        assert "TLS failed" in mail_failure().cause
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert deliver(EmailMessage(to=["ann@example.com"])) == Outcome.SENT
    finally:
        server.stop()
