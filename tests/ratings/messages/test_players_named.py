"""The API calls a player by ID in a refusal, so no message may be handed a bare name."""

import ast
from pathlib import Path

import pytest

import ratings
from ratings.messages.doors import FormDoor
from ratings.messages.message import Fault, Message, Who
from ratings.messages.refusals import Refusal
from ratings.models import Player

ROOT = Path(ratings.__file__).parent.parent
MAKERS = {"Refusal", "Forbidden", "NotFound", "Conflict", "Message", "Invalid"}
NOT_PLAYERS = {"season", "season.game", "clash", "last", "scope", "heir", "sheet"}


def bare_names(node):
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "Who":
        return
    if isinstance(node, ast.Attribute) and node.attr in ("name", "name_and_id"):
        yield ast.unparse(node.value)
    for child in ast.iter_child_nodes(node):
        yield from bare_names(child)


def test_no_message_is_given_a_players_name():
    owners = {
        (owner, path.name)
        for package in ("config", "matchmaking", "pages", "ratings", "seasons")
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in MAKERS
        for owner in bare_names(node)
    }
    assert ("season", "schedule.py") in owners
    assert {found for found in owners if found[0] not in NOT_PLAYERS} == set()


@pytest.mark.parametrize("who", [Who("u:1", "Ann"), Player(external_id="u:1", name="Ann")])
def test_a_form_says_the_name_and_the_api_the_id(who):
    refusal = Refusal.of([Fault((), Message("away", "{name} is away.", name=who))])
    assert str(refusal) == "u:1 is away."
    assert FormDoor().word(refusal.message) == "Ann is away."
