import pytest

from supplylab.agent.core.routine import Routine


def build_routine(*actions):
    numbered = []
    for number, steps in enumerate(actions, 1):
        lettered = [{"letter": letter, "do": "x"} | step for letter, step in zip("abc", steps, strict=False)]
        numbered.append({"number": number, "title": "t", "steps": lettered})
    return Routine(actions=numbered)


END = {"then": "end"}


@pytest.mark.parametrize(
    "actions, expected",
    [
        ([[END | {"tool": "pay"}]], "1a calls 'pay', which is not among the tools: reply"),
        ([[{"then": "4"}]], "1a goes to '4', which does not exist"),
        ([[{}], [END]], "1a is its action's last"),
        ([[END | {"when": "it rains"}]], "1a is its action's last"),
        ([[END | {"when": "it rains"}, {"then": "2"}], [{}, {"then": "2a"}]], "no end can be reached from 1b, 2a, 2b"),
        ([[END], [END]], "nothing leads to 2a"),
        ([[{}, END | {"letter": "a"}]], "there are 2 sub-actions 1a"),
    ],
)
def test_find_errors_names_each_error(actions, expected):
    [error] = build_routine(*actions).find_errors(["reply"])
    assert error.startswith(expected)


def test_find_errors_checks_clause_coverage():
    errors = build_routine([END | {"clauses": ["1", "9"]}]).find_errors([], {"1": "", "2": ""})
    assert errors == ["1a cites '9', which is no clause", "no sub-action covers clause 2"]


def test_loop_with_exit_is_valid_and_formats_as_if_then():
    valid = build_routine([{"when": "unclear", "tool": "reply", "then": "1"}, END])
    assert valid.find_errors(["reply"]) == []
    assert str(valid) == "1. t\n  a. IF unclear THEN x Tool: reply. Then go to 1.\n  b. x Then end."
