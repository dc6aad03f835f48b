import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplylab.agent.core.policy import Policy


@pytest.mark.parametrize(
    "text, clauses",
    [
        ("# Title\n1.1 One\nline.\n1.2. Two.\n\n**2.1** Three.", {"1.1": "One line.", "1.2": "Two.", "2.1": "Three."}),
        ("Intro.\r\n\r\n- a\r\n- b\r\n\r\n---\r\n<!-- not\n\nthis -->", {"p1": "Intro.", "p2": "- a", "p3": "- b"}),
        ("## A\n1. x\n2. y\n## B\n1. z", {"p1": "1. x", "2": "y", "p3": "1. z"}),
        ("1. Within\n14 days.\n\nAnd no later.", {"1": "Within 14 days.", "p2": "And no later."}),
    ],
)
def test_read_makes_each_paragraph_and_list_item_a_clause(text, clauses):
    assert Policy.read(text).clauses == clauses


@given(st.lists(st.sampled_from(["1. ", "1.1 ", "2) ", "- ", "", "p1 "]), min_size=1), st.sampled_from(["\n", "\n\n"]))
def test_read_assigns_all_text_to_clauses(prefixes, separator):
    words = [f"rule{number}x" for number in range(len(prefixes))]
    clauses = " ".join(Policy.read(separator.join(map(str.__add__, prefixes, words, strict=False))).clauses.values())
    assert [clauses.count(word) for word in words] == [1] * len(words)
