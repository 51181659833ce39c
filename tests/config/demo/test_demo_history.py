from config.demo import history
from config.demo.cast import FORMATS
from ratings.models import Import, Match, Verdict


def test_the_generated_history_is_an_import_that_counts_its_matches(db, monkeypatch):
    monkeypatch.setattr(history, "FORMATS", [FORMATS[0]._replace(matches_a_day=0.2)])
    history.ensure_demo_history(say=print)
    assert Import.objects.get().added == Match.objects.count() > 0


def test_the_doubles_and_the_races_all_count(db, monkeypatch):
    crowds = [f._replace(matches_a_day=0.1) for f in FORMATS if f.slug in ("doubles", "race")]
    monkeypatch.setattr(history, "FORMATS", crowds)
    history.ensure_demo_history(say=print)
    verdicts = Verdict.objects.values_list("match__format__slug", "reasons")
    assert set(verdicts) == {("doubles", 0), ("race", 0)}
