import pytest

from supplylab.errors import InputError
from supplylab.scenarios import documents
from supplylab.scenarios.documents import read_document


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_document_detects_common_encodings(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text("name: Zürich café\n", encoding=encoding)
    assert read_document(tmp_path / "a.yaml") == {"name": "Zürich café"}


@pytest.mark.parametrize(
    ("name", "text", "expected_message"),
    [
        ("a.yaml", "days: 1\ndays: 2", "'days' is given twice"),
        ("a.json", '{"days": 1, "days": 2}', "'days' is given twice"),
        ("a.json", "{days", "cannot be read"),
        ("a.yaml", "items:\n\t- id: a", "line 2: .* indent with spaces"),
        ("a.yaml", "- days", "must hold names with values"),
        ("a.yaml", "", "must hold names with values"),
        ("a.yaml", "a: " + "[" * 30 + "]" * 30, "20 levels of nesting"),
        ("a.yaml", "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)), "aliases"),
        ("a.yaml", "a: &a [*a]", "aliases"),
    ],
    ids=lambda value: value[:20],
)
def test_read_document_rejects_invalid_file(tmp_path, name, text, expected_message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{expected_message}"):
        read_document(tmp_path / name)


def test_read_document_rejects_oversized_file(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 1_000_000)
    (tmp_path / "a.yaml").write_text("#" * 1_000_001)
    with pytest.raises(InputError, match="the limit is 1 MB"):
        read_document(tmp_path / "a.yaml")


def test_read_document_allows_override_of_merged_key(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &a {id: x, price: 1}\nb: {<<: *a, id: y}")
    assert read_document(tmp_path / "a.yaml")["b"] == {"id": "y", "price": "1"}


@pytest.mark.parametrize("name", ["充抽剧抖", "€5", "5°C", "½"])
def test_read_text_file_preserves_rare_utf8_characters(tmp_path, name):
    for text in (f"id\n{name}\n", f"PO Number,Vendor,Material\n4500011,{name},00417\n4500012,Acme,00932\n"):
        (tmp_path / "a.csv").write_bytes(text.encode())
        assert documents.read_text_file(tmp_path / "a.csv") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_read_text_file_detects_encoding_from_whole_file(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes(("bolt,1\n" * 200_000 + "Müller,2").encode(encoding))
    assert documents.read_text_file(tmp_path / "a.csv").endswith("\nMüller,2")
