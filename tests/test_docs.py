"""The manual's examples run, its links lead somewhere, and its reference is up to date."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from PIL import Image

from docs import generate_reference
from simplebench.cli.app import COMMANDS, app_for
from simplebench.config.file import load_config
from simplebench.kinds.instruction.checkers import ifeval
from simplebench.kinds.instruction.vocabulary import CHECKERS
from simplebench.suites.resolve import open_suite
from tests.support.command import simplebench
from tests.support.needs import ROOT
from tests.support.servers import serve

pytestmark = pytest.mark.usefixtures("workplace")

PAGES = [ROOT / "README.md", ROOT / "SKILL.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODELS = ["qwen3:8b", "qwen3:8b-q8_0", "gemma3:27b"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def examples(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(blocks(page, language))
    ]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    words = [shlex.split(line, comments=True) for line in lines]
    runnable = [line[1:] for line in words if line and Path(line[0]).name == "simplebench"]
    return [line for line in runnable if not any(word.endswith("FOLDER") for word in line)]


@pytest.fixture
def ollama(monkeypatch, workplace):
    shutil.copytree(ROOT / "examples" / "tickets", workplace, dirs_exist_ok=True)
    Image.new("RGB", (32, 32)).save("cat.png")
    Path("photos.csv").write_text("image,animal\ncat.png,cat\n")
    Path("replies.yaml").write_text("- {prompt: Say sorry., rubric: It apologises.}\n")

    def reply(asked):
        return "VERDICT: PASS" if '"reply":' in asked.prompt else "It is three. ANSWER: 3"

    with serve("ollama", reply, models=MODELS) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.base_url)
        yield server


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda p: p.stem)
def test_commands_run_in_their_order(page, ollama):
    Path("questions.csv").write_text("question,answer\nWhat is 1 + 2?,3\n")
    with serve("vllm", models=["Qwen/Qwen3-8B"]) as vllm:
        for command in commands(page):
            if "--base-url" in command:
                command[command.index("--base-url") + 1] = vllm.base_url
            shorter = ["--items", 2] if command[0] in ("run", "duel") else []
            if command[0] == "pick" and "--max-requests" not in command:
                shorter = ["--max-requests", 12, "--for", "documents"]
            done = simplebench(*command, *shorter)
            # The scripted model fails a floor, and two items are too few to judge any other gate.
            unjudged = "--baseline" in command or "--slo" in command
            status = 1 if "--fail-under" in command else 3 if unjudged else 0
            assert done.returncode == status, (command, done.stderr)
            assert done.stdout


@pytest.mark.parametrize("code", examples("python"))
def test_python_runs(code, ollama):
    Path("example.py").write_text(code)
    if "@simplebench.family" in code:
        assert simplebench("run", MODELS[0], "--suite", "example.py", "--items", 2).returncode == 0
    else:
        exec(code, {})
    assert ollama.requests


@pytest.mark.parametrize("text", examples("yaml"))
def test_packs_suites_and_sequences_open(text, ollama):
    Path("faq.csv").write_text("question,answer\nWhat is 1 + 2?,3\n")
    Path("example.yaml").write_text(text)
    if "steps:" in text:
        checked = simplebench("run", MODELS[0], "--sequence", "example.yaml", "--dry-run")
        assert checked.returncode == 0, checked.stderr
    else:
        assert list(open_suite("example.yaml").items)


@pytest.mark.parametrize("text", examples("csv"))
def test_tables_open(text):
    Path("example.csv").write_text(text)
    assert len(list(open_suite("example.csv").items)) == len(text.splitlines()) - 1


@pytest.mark.parametrize("text", examples("toml"))
def test_configs_open(text):
    Path("example.toml").write_text(text)
    assert load_config(Path("example.toml")).path == Path("example.toml").resolve()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), (file, anchor)


def flags():
    every = typer.main.get_command(app_for(["--", *COMMANDS])).commands.values()
    names = {name for command in every for parameter in command.params for name in parameter.opts}
    return {name for name in names if name.startswith("--")}


def test_every_flag_that_is_named_exists():
    known = {"--help", *flags()}
    others = {"--force", "--metrics", "--enable-per-request-metrics", "--only", "--no-peers"}
    others |= {"--resources", "--jinja", "--enable-auto-tool-choice", "--tool-call-parser"}
    for page in PAGES:
        named = set(re.findall(r"`(--[a-z][\w-]*)", page.read_text("utf-8")))
        assert named - others <= known, page


def test_the_reference_is_up_to_date():
    written = generate_reference.PAGE.read_text("utf-8")
    assert written == generate_reference.reference(), "Run `make reference`."


def test_the_reference_has_every_flag():
    named = set(re.findall(r"^- `(--[\w-]+)", generate_reference.reference(), re.M))
    assert named == flags()


@pytest.mark.parametrize(
    "name", ["pick", "own-data", "drift", "load", "comparing", "python", "opl-simplebench"]
)
def test_each_guide_has_an_example_that_is_run(name):
    page = ROOT / "docs" / f"{name}.md"
    assert commands(page) or blocks(page, "python")


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\((docs/[\w-]+\.md)", (ROOT / "README.md").read_text("utf-8")))
    assert linked == {page.relative_to(ROOT).as_posix() for page in PAGES[2:]}


def test_the_guide_names_every_constraint():
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/packs.md").read_text("utf-8")))
    assert CHECKERS.keys() - ifeval.CHECKERS.keys() <= named
