import pytest

from supplylab.agent.core.cases import Case
from supplylab.agent.core.errors import ModelError
from supplylab.agent.core.evaluation import Attempt, Evaluation


def test_compute_pass_rate_is_pass_k_without_errors():
    results = {"always": "ppp", "twice": "pfp", "never": "fff", "lost": "pee"}
    evaluation = Evaluation(
        [
            Attempt(
                Case(id=id, says=["hi"]), repeat, ["wrong"] * (outcome == "f"), ModelError() if outcome == "e" else None
            )
            for id, outcomes in results.items()
            for repeat, outcome in enumerate(outcomes)
        ]
    )
    rates = [evaluation.compute_pass_rate(k) for k in (1, 2, 3, 4)]
    assert rates == pytest.approx([(1 + 2 / 3 + 0 + 1) / 4, (1 + 1 / 3 + 0) / 3, 1 / 3, None])
