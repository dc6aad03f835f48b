import zipfile

from supplylab.reports.export import build_workbook, write_directory


def test_build_workbook_writes_no_formula_or_link(tmp_path):
    (path := tmp_path / "a.xlsx").write_bytes(
        build_workbook(["=1"], {"a": [{"=x": "{=1+1}", "y": "http://a.example"}]})
    )
    with zipfile.ZipFile(path) as workbook:
        sheets = b"".join(workbook.read(name) for name in workbook.namelist() if "worksheets/" in name)
    assert (b"<f" in sheets, b"<hyperlink" in sheets) == (False, False)


def test_write_directory_removes_only_own_stale_charts(tmp_path):
    write_directory(tmp_path, {"charts/old.svg": "a", "charts/edited.svg": "b"})
    for name in ("edited.svg", "mine.svg"):
        (tmp_path / "charts" / name).write_text("mine")
    write_directory(tmp_path, {"charts/new.svg": "c"})
    assert sorted(path.name for path in tmp_path.glob("charts/*")) == ["edited.svg", "mine.svg", "new.svg"]
