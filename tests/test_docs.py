"""The examples in the README, the docs and the notebook are true."""

import doctest
import importlib
import inspect
import linecache
import re
import runpy
import shlex

import nbclient
import nbformat
import pytest
from helpers import ROOT, define
from marks import slow_among

import longodds
from longodds.catalogue import NAMES
from longodds.compiler import translation
from longodds.ui.cli.flags import FLAGS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SLOW_PAGES = [
    ROOT / "docs" / page
    for page in (
        "guide/4-decks.md",
        "guide/5-solving.md",
        "guide/7-casino.md",
        "guide/8-designer.md",
        "guide/9-deck-builder.md",
        "reference/commands.md",
        "reference/games.md",
    )
]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.optimised
@pytest.mark.parametrize(
    "page", slow_among(PAGES, *SLOW_PAGES), ids=lambda page: str(page.relative_to(ROOT))
)
def test_examples(page, cli, write, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE):
        if kind == "python":
            write(block, block.split()[1])
        elif kind == "decklist":
            write(block, "deck.txt")
        elif kind == "console":
            for command, shown in re.findall(
                r"^\$ longodds (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE
            ):
                run = cli(*shlex.split(command))
                assert run.status == 0, run.err
                assert doctest.OutputChecker().check_output(shown, run.out, doctest.ELLIPSIS), (
                    run.out
                )
        elif kind == "pycon":
            linecache.clearcache()
            importlib.invalidate_caches()
            session = doctest.DocTestParser().get_doctest(
                block, {"__name__": "page"}, page.name, None, 0
            )
            assert doctest.DocTestRunner().run(session).failed == 0


def anchors(page):
    """Returns the names by which links can reach the page's headings."""
    prose = re.sub(r"^```.*?^```", "", read(page), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_reaches_its_page_and_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_file_that_the_internals_name_exists():
    source = ROOT / "src/longodds"
    missing = [
        f"{page.name}: {path}"
        for page in ROOT.glob("docs/internals/*.md")
        for path in re.findall(r"`(\w+/[\w/.]*)`", read(page))
        if not any((folder / path).exists() for folder in (ROOT, source, source / "compiler"))
    ]
    assert set(missing) <= {"recipes.md: catalogue/colour_changes.py"}  # which its reader writes


def test_every_page_that_the_source_names_exists():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("src/**/*.js"), *ROOT.glob("benchmarks/*.py")]
    named = {page for file in files for page in re.findall(r"docs/[\w/-]+\.md", read(file))}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_compiler_page_lists_the_passes_in_order():
    section = read("docs/internals/compiler.md").split("## The passes")[1].split("##")[0]
    listed = re.findall(r"^\| `(\w+)` \| `([\w/]+?)(?:\.py|/)` \|", section, re.MULTILINE)
    calls = re.findall(
        r"(?<!def )\b(\w+)\((?:(?:inferred\.)?program\b|setup, size, allowance\b)",
        inspect.getsource(translation.translate_rule) + inspect.getsource(translation._finish),
    )
    homes = (getattr(translation, name).__module__.split(".", 2)[2] for name in calls)
    assert listed == list(zip(calls, (home.replace(".", "/") for home in homes), strict=True))


def test_the_generated_pages_are_up_to_date():
    for path, text in runpy.run_path(ROOT / "docs/generate.py")["pages"]().items():
        assert read(path) == text, f"{path.name} is stale. Renew it: python docs/generate.py"


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in read("README.md").splitlines() if "bin/pytest" in line)
    assert command in read(".ci/run")


def test_every_flag_and_game_is_documented():
    assert [
        flag
        for flag in FLAGS
        if f"`--{flag.replace('_', '-')}`" not in read("docs/reference/commands.md")
    ] == []
    assert [name for name in NAMES if name not in read("docs/reference/games.md")] == []


def test_the_notebook_runs_and_results_draw_themselves():
    notebook = nbformat.read(ROOT / "examples/family_game.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    drawn = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(part in drawn for part in ("<mfrac>", "<svg", "♥", "Best play"))
    assert "CPython" not in "".join(output.get("text", "") for output in outputs)


def test_names_stay_text_in_a_notebook():
    rule = longodds.game(title="<i>$x^", score="<u>$")(
        define("def rule(deck): return deck.draw().rank")
    )
    table = {"deck": "1 <b>bold, 2 plain"}
    for shown in (longodds.exact(rule, **table), longodds.replay(rule, cards="<b>bold", **table)):
        assert not re.search("<[biu]>", shown._repr_html_())
