"""Saving scenarios as workbooks and CSV directories."""

import shutil
import subprocess
import zipfile

import pytest
from hypothesis import given, settings

import supplylab
from supplylab.scenarios import list_bundled, load, save
from tests.networks import generate_networks


def simulate_journal(source):
    return supplylab.run(source, "current" if load(source).rules else "mrp", replications=1).journal


@pytest.mark.parametrize("name", list_bundled())
def test_save_preserves_journal_of_bundled_scenario(name, tmp_path):
    expected = simulate_journal(name)
    assert simulate_journal(save(load(name), tmp_path / "tables")) == expected
    assert simulate_journal(save(load(name), tmp_path / "a.xlsx")) == expected


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_workbook_is_unchanged_by_libreoffice_round_trip(tmp_path):
    workbooks = [save(load(name), tmp_path / f"{name}.xlsx") for name in list_bundled()]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved", *workbooks],
        check=True,
    )
    for name in list_bundled():
        assert load(tmp_path / "saved" / f"{name}.xlsx") == load(name)


@pytest.mark.parametrize("suffix", ["", ".xlsx", ".json"])
@settings(max_examples=settings().max_examples // 3)
@given(scenario=generate_networks(plants=True))
def test_save_round_trips_any_scenario(suffix, scenario, tmp_path_factory):
    reloaded = load(save(scenario, tmp_path_factory.mktemp("form") / f"a{suffix}"))
    assert reloaded.model_dump(exclude={"name"}) == scenario.model_dump(exclude={"name"})


@pytest.mark.parametrize("suffix", ["", ".xlsx"])
def test_save_preserves_ids_and_writes_no_formulas(suffix, tmp_path):
    ids = ["007", "1E5", "=1+1", "{=A1}", "-5", "@x", "NO", "2027-03-01", "a, b", '5" pipe', "http://a.example"]
    path = save(load({"days": 1, "items": [{"id": id} for id in ids]}), tmp_path / f"a{suffix}")
    assert [item.id for item in load(path).items] == ids
    if suffix:
        assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet2.xml")
    else:
        assert "\n'=1+1" in (path / "items.csv").read_text()


def test_starter_workbook_has_comments_and_dropdowns(command):
    assert command("new", "mine.xlsx").status == command("check", "mine.xlsx").status == 0
    archive = zipfile.ZipFile("mine.xlsx")
    assert b"Selling price of a unit" in archive.read("xl/comments1.xml")
    assert any(b"items!$A$2" in archive.read(name) for name in archive.namelist())
    assert "already exists" in command("new", "mine.xlsx").err
