import pytest

from supplylab.agent.core.redaction import Redactor


@pytest.mark.parametrize(
    ("passcodes", "text", "expected"),
    [
        (["K7-4417"], "A1-0000, k7-4417, K7-4417 or A1-0000?", "PASSCODE-1, PASSCODE-2, PASSCODE-3 or PASSCODE-1?"),
        (["K7-4417"], "密码是K7-4417。", "密码是PASSCODE-1。"),
        (["AB-123"], "SO-101, code AB-123", "SO-101, code PASSCODE-1"),
        (["101", "1"], "SO-101: 101, 1010 units", "SO-101: PASSCODE-1, 1010 units"),
        (["open (sesame)"], "It is open (sesame).", "It is PASSCODE-1."),
    ],
)
def test_redact_text_replaces_passcodes_and_keeps_ids(passcodes, text, expected):
    redactor = Redactor(passcodes, ["SO-101"])
    assert redactor.redact_text(text) == redactor.redact_text(expected) == expected
