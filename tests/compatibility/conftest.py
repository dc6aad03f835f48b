import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def release_files(command, tmp_path):
    """Copy the files of release 0.3.0 into the working directory of `command`. Never regenerate the originals."""
    shutil.copytree(Path(__file__).parent / "release_0_3_0", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def run_json(command):
    """Run a command with `--json`, assert exit status 0, and return the parsed output."""

    def run_command(*arguments):
        result = command(*arguments, "--json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run_command
