"""Reads every message in the source, since many are raised only on rare paths."""

import ast
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest

ROOT = Path(__file__).parents[3]
SOURCES = [
    path
    for package in ("config", "matchmaking", "pages", "ratings", "seasons")
    for path in sorted((ROOT / package).rglob("*.py"))
    if not {"migrations", "messages"} & set(path.relative_to(ROOT).parts)
]
TRANSLATORS = {"_", "gettext", "gettext_lazy", "ngettext"}


def sentences_in(node):
    """None if the sentence is not written out in the call."""
    if isinstance(node, ast.Constant):
        return (node.value,)
    if isinstance(node, ast.Call) and ast.unparse(node.func) in TRANSLATORS:
        return tuple(arg.value for arg in node.args if isinstance(arg, ast.Constant)) or None
    return None


@pytest.fixture(scope="module")
def calls():
    """Where each message is made, and the call that makes it."""
    nodes = [(path, node) for path in SOURCES for node in ast.walk(ast.parse(path.read_text()))]
    makers = {"Message", "Invalid", "Refusal", "Forbidden", "NotFound", "Conflict"}
    for _, node in nodes:
        if isinstance(node, ast.ClassDef) and makers & set(map(ast.unparse, node.bases)):
            methods = {getattr(part, "name", "") for part in node.body}
            makers |= set() if "__init__" in methods else {node.name}
    found = [
        (f"{path.relative_to(ROOT)}:{node.lineno}", node)
        for path, node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) in makers
    ]
    assert len(found) > 200
    return found


def is_written_out(call):
    code, sentence = [*call.args, None, None][:2]
    is_code = isinstance(code, ast.Constant) and re.fullmatch("[a-z][a-z0-9_]+", code.value)
    return is_code and sentences_in(sentence)


def test_every_message_has_a_code_and_a_whole_sentence(calls):
    assert [where for where, call in calls if not is_written_out(call)] == []


def test_every_placeholder_is_named_and_has_a_value(calls):
    lacking = [
        (where, name)
        for where, call in calls
        for sentence in is_written_out(call) or ()
        for _, name, _, _ in Formatter().parse(sentence)
        if name is not None and name not in {keyword.arg for keyword in call.keywords}
    ]
    assert lacking == []


def test_a_code_stands_for_one_sentence(calls):
    by_code = defaultdict(set)
    for _, call in calls:
        if sentences := is_written_out(call):
            by_code[call.args[0].value].add(sentences)
    assert {code: each for code, each in by_code.items() if len(each) > 1} == {}
