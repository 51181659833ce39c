import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parents[2]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
FIRST_WITHOUT_A_WHEEL = "49.0.0"


def cryptography_on_an_intel_mac(lines):
    named = [Requirement(line) for line in lines if line.startswith("cryptography")]
    [chosen] = [one for one in named if not one.marker or one.marker.evaluate(INTEL_MAC)]
    return chosen.specifier


@pytest.mark.parametrize("name", ["requirements", "requirements-dev", "requirements-bench"])
def test_an_intel_mac_gets_a_cryptography_that_needs_no_compiler(name):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    allowed = cryptography_on_an_intel_mac(project["dependencies"])
    [pin] = cryptography_on_an_intel_mac((CHECKOUT / f"{name}.txt").read_text().splitlines())
    assert pin.version in allowed
    assert FIRST_WITHOUT_A_WHEEL not in allowed
