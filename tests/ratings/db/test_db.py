import pytest

from ratings import db
from ratings.models import RatingCount, TieCount

RATINGS = db.Bulk(RatingCount, "scope_id board rating players", key_length=3)
TIES = db.Bulk(TieCount, "scope_id board rating block players", key_length=4)


def counted():
    return [
        list(model.objects.values_list("players", flat=True)) for model in (RatingCount, TieCount)
    ]


def test_writes_made_together_are_one_statement_on_postgresql(blitz, django_assert_num_queries):
    scope = blitz.scopes.get().pk
    with django_assert_num_queries(1 if db.IS_POSTGRES else 2), db.together():
        RATINGS.insert([(scope, 0, 1000, 3)])
        TIES.insert([(scope, 0, 1000, 0, 5)])
    assert counted() == [[3], [5]]


def test_a_failure_among_writes_made_together_holds_back_no_later_write(blitz):
    with pytest.raises(ZeroDivisionError), db.together():
        RATINGS.insert([(1 / 0,)])
    assert RATINGS.insert([(blitz.scopes.get().pk, 0, 1000, 3)]) == 1
    assert counted() == [[3], []]
