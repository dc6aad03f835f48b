"""Run the examples of each documentation page in an empty directory, and check its links.

A block with `title="FILE"` is written to that file. A `python` block is executed. In a `console` block each
`$ supplylab` line is run; it must exit with 0, or with the N of `# exits N`, and print the lines under it.
`sh` blocks install packages or need a server, so they are not run. Nor are `text` and `mermaid` blocks.
"""

import re
import shlex
from pathlib import Path

import pytest

from docs.generate import build_pages

ROOT = Path(__file__).parent.parent
DOCS_PAGES = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *DOCS_PAGES]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
LANGUAGES = "python", "console", "sh", "text", "mermaid"
for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def normalize_whitespace(text):
    return " ".join(text.split())


def read_prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def list_links(page):
    """Return the target path and the anchor, which may be empty, of each relative link in `page`."""
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read_prose(page))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in links]


def list_anchors(page):
    """Return the anchors that GitHub derives from the headings of `page`."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@for_each_page
def test_examples_run(page, command, capfd):
    namespace = {"__name__": "example"}
    for language, file_name, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        assert file_name or language in LANGUAGES, f"a {language!r} block needs a title, so that it is used"
        if file_name:
            Path(file_name).parent.mkdir(parents=True, exist_ok=True)
            Path(file_name).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), namespace)
            capfd.readouterr()
        elif language == "console":
            for line, expected_output in re.findall(r"^\$ supplylab (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                result = command(*shlex.split(line, comments=True))
                assert result.status == int((re.findall(r"# exits (\d)", line) or [0])[0]), result.err
                for fragment in re.split(r"\n|\.\.\.", expected_output):
                    assert normalize_whitespace(fragment) in normalize_whitespace(result.out + result.err)


@for_each_page
def test_link_targets_and_anchors_exist(page):
    for target, anchor in list_links(page):
        assert target.exists()
        assert not anchor or anchor in list_anchors(target), f"{target.name} has no heading for #{anchor}"


def test_readme_links_to_every_page():
    assert {page.resolve() for page in DOCS_PAGES} <= {target for target, _ in list_links(ROOT / "README.md")}


def test_generated_pages_are_up_to_date():
    for path, text in build_pages().items():
        assert path.read_text(encoding="utf-8") == text, "run: python docs/generate.py"


def test_architecture_paths_exist():
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", read_prose(ROOT / "docs/background/architecture.md"))
    assert [path for path in paths if not (ROOT / "supplylab" / path).exists()] == []
