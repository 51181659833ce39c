import pytest
from django.contrib.auth.models import User

from ratings import db
from ratings.messages.refusals import Refusal

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def ann():
    return User.objects.create(username="ann")


@pytest.mark.parametrize("lookup", ["exact", "iexact", "icontains", "startswith"])
@pytest.mark.parametrize("text", ["\0", "ann\0", "a\0nn"])
def test_a_search_for_text_with_nul_finds_nothing(lookup, text):
    assert not User.objects.filter(**{f"username__{lookup}": text}).exists()


@pytest.mark.parametrize("lookup", ["in", "among"])
def test_the_rest_of_a_list_is_still_found(lookup, ann):
    assert list(User.objects.filter(**{f"username__{lookup}": ["\0", "ann"]})) == [ann]
    assert not User.objects.filter(**{f"username__{lookup}": ["ann\0"]}).exists()


def test_plain_sql_and_locking_reads_are_guarded_too():
    assert db.query("SELECT id FROM auth_user WHERE username = %s", "ann\0") == []
    assert not User.objects.select_for_update().filter(username="ann\0").first()


def test_text_that_only_spells_the_escape_is_found():
    user = User.objects.create(username=r"\u0000")
    assert list(User.objects.filter(username__among=[r"\u0000"])) == [user]


def test_storing_nul_is_refused():
    with pytest.raises(Refusal, match="null character"):
        db.execute("UPDATE auth_user SET first_name = %s", "a\0")
    assert User.objects.get().first_name == ""
    with pytest.raises(Refusal, match="null character"):
        User.objects.create(username="b\0b")
