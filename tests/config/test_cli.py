from tests.system.site import Site


def test_data_is_printed_as_utf_8_in_any_locale(tmp_path):
    results = tmp_path / "results.csv"
    results.write_text("Date,Winner,Loser\n2024-03-14,Zoë,山田\n", encoding="utf-8")
    site = Site(tmp_path, PYTHONIOENCODING="ascii")
    site.run("import_matches", "go/nine", results, "--preset", "tiered")
    assert "1,Zoë,1020" in site.run("standings", "go/nine", "--csv").stdout
    assert "山田" in site.run("export_matches", "go/nine").stdout
