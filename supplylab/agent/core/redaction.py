"""Replace the passcodes in a chat with placeholders, which only that chat can resolve."""

import re
from collections.abc import Collection, Iterable

_PLACEHOLDER_PREFIX = "PASSCODE-"


class Redactor:
    """Passcode redactor for one chat. `public_ids` are never replaced, unless they are also `passcodes`.

    Where a passcode mixes letters and digits, every word of its format is replaced, so that a mistyped passcode is
    hidden too and a placeholder does not identify a correct guess. Any other passcode has the format of ordinary words
    or quantities, so only its value is replaced, and `guesses` collects words of that format for the caller to limit.
    """

    def __init__(self, passcodes: Collection[str], public_ids: Iterable[str] = ()) -> None:
        mixed = {code for code in passcodes if re.search("[A-Za-z]", code) and re.search("[0-9]", code)}
        plain = set(passcodes) - mixed
        self._sensitive = _compile_words({*map(_build_format_pattern, mixed), *map(re.escape, plain)})
        self._plain_formats = _compile_words(set(map(_build_format_pattern, plain)))
        exempt = {re.escape(id) for id in set(public_ids) - set(passcodes) if self._sensitive.search(id)}
        exempt_pattern = _compile_words({*exempt, _PLACEHOLDER_PREFIX + "[0-9]+"}).pattern
        self._pattern = re.compile(f"(?P<exempt>{exempt_pattern})|{self._sensitive.pattern}", re.IGNORECASE)
        self._placeholders: dict[str, str] = {}
        self.guesses: set[str] = set()

    def redact_text(self, text: str) -> str:
        """Return `text` with numbered placeholders for passcodes. Idempotent; equal values share a placeholder."""
        self.guesses.update(self._plain_formats.findall(text))
        return self._pattern.sub(self._replace_match, text)

    def resolve_placeholder(self, text: str) -> str:
        """Return the value that the placeholder `text` replaced, or `text` itself if it is not a placeholder."""
        return next((value for value, placeholder in self._placeholders.items() if placeholder == text), text)

    def _replace_match(self, match: re.Match[str]) -> str:
        if match["exempt"]:
            return match[0]
        return self._placeholders.setdefault(match[0], f"{_PLACEHOLDER_PREFIX}{len(self._placeholders) + 1}")


def _build_format_pattern(passcode: str) -> str:
    """Return a pattern for any text that has ASCII letters and digits at the same indexes as `passcode`."""

    def get_character_class(character: str) -> str:
        if character.isascii() and character.isalnum():
            return "[0-9]" if character.isdigit() else "[a-z]"
        return re.escape(character)

    return "".join(map(get_character_class, passcode))


def _compile_words(patterns: Collection[str]) -> re.Pattern[str]:
    """Match any of `patterns` as a word, longest first. Boundaries are ASCII, since some scripts use no spaces."""
    alternatives = "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern))) or "(?!)"
    return re.compile(f"(?<![a-z0-9])(?:{alternatives})(?![a-z0-9])", re.IGNORECASE)
