import pytest

import supplylab
from supplylab.errors import InputError
from tests.reports.shops import build_shop


def test_interrupted_sweep_resumes_from_checkpoint(tmp_path):
    def raise_interrupt(completed, total):
        if completed == 7:
            raise KeyboardInterrupt

    def run_sweep(progress, seed=0):
        options = {"replications": 4, "seed": seed, "jobs": 1, "checkpoint_path": path, "progress": progress}
        return supplylab.sweep(build_shop("poisson(10)"), "rules.order_up_to=30,40,50", **options).records()

    path, totals = tmp_path / "checkpoint.jsonl", []
    expected = run_sweep(None)
    for seed in (0, 1):
        with pytest.raises(KeyboardInterrupt):
            run_sweep(raise_interrupt, seed)
        path.write_bytes(path.read_bytes()[:-9])  # the last line is truncated
        assert run_sweep(lambda _, total: totals.append(total)) == expected
        assert totals.pop() == (12 if seed else 6)  # another seed's runs are not reused
        assert not path.exists()


def test_checkpoint_never_overwrites_user_file(tmp_path):
    (user_file := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="does not hold finished runs"):
        supplylab.sweep(build_shop(), "days=1,2", checkpoint_path=user_file)
    assert user_file.read_text() == "mine"
