import pytest

from supplylab.errors import InputError
from supplylab.utils.atomic_write import write_atomically


def test_write_atomically_leaves_no_file_after_failure(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        write_atomically(tmp_path / "taken", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
