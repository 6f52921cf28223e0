import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import typer

from simplebench.cli.app import app_for
from simplebench.config.options import RunOptions
from simplebench.records.artifact import Artifact
from tests.support.command import doubler, doubling_pack, only_folder, saved, simplebench, started
from tests.support.needs import ROOT
from tests.support.servers import WIRES, Fault, Say, serve

pytestmark = pytest.mark.usefixtures("workplace")

SCHEMA = ROOT / "docs" / "result.schema.json"
KEY = "dummy-key-4f9a8b7c6d5e"


def everything_written():
    return "".join(path.read_text() for path in Path("results").rglob("*") if path.is_file())


def test_the_main_job_fits_one_screen_and_the_published_schema():
    with serve("ollama", "I think so. ANSWER: 3") as server:
        done = simplebench("run", *server.args, "--suite", "baseline", "--suite", "coding-lite")
    assert done.returncode == 0
    lines = done.stdout.splitlines()
    assert len(lines) <= 24
    for word in ("95% interval", "first token", "P95", "tokens/s", "Retries", "Recommendation"):
        assert word in done.stdout
    assert f"Report: {only_folder() / 'report.html'}" in lines
    assert "[36/36]" in done.stderr
    artifact = saved()
    jsonschema.validate(artifact, json.loads(SCHEMA.read_bytes()))
    kinds = {kind: score["items"] for kind, score in artifact["summary"]["kinds"].items()}
    assert kinds == {"answer": 20, "instruction": 5, "tools": 5, "coding": 6}


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_bytes()) == Artifact.model_json_schema(), "run `make schema`"


def test_json_output_names_each_folder_and_progress_stays_apart():
    with serve("openai", doubler(), models=["a", "b"]) as server:
        models = ["openai/a", "--model", "openai/b", "--base-url", server.base_url]
        options = ["--format", "json", "--progress", "jsonl", "--tag", "night"]
        done = simplebench("run", *models, "--suite", doubling_pack(2), *options)
    printed = json.loads(done.stdout)
    assert [saved(run["folder"])["run"]["model"] for run in printed["runs"]] == [
        "openai/a",
        "openai/b",
    ]
    assert printed["runs"][0]["folder"].endswith("_openai-a_night")
    assert Path(printed["report"]).is_file()
    events = [json.loads(line)["event"] for line in done.stderr.splitlines()]
    assert events == ["start", "result", "result", "finish"] * 2


def test_no_artifact_writes_nothing(workplace):
    with serve("openai", doubler()) as server:
        done = simplebench("run", *server.args, "--suite", doubling_pack(2), "--no-artifact")
    assert "100%" in done.stdout
    assert [path.name for path in workplace.iterdir()] == ["doubles.jsonl"]


def test_much_truncation_leads_the_summary():
    with serve("openai", Say("Well", finish="length")) as server:
        done = simplebench("run", *server.args, "--items", 3, "--max-tokens", 9, "--no-report")
    assert "token limit (9). Raise it with --max-tokens" in done.stdout.splitlines()[2]


def test_the_system_file_goes_first_and_leaves_the_hash_alone():
    Path("system.txt").write_text("Be brief.")
    with serve("openai", doubler()) as server:
        run = ["run", *server.args, "--suite", doubling_pack(1), "--no-report"]
        simplebench(*run, "--system", "system.txt")
        simplebench(*run, "--out", "plain")
    assert [asked.messages[0].content == "Be brief." for asked in server.requests] == [True, False]
    assert saved()["items"] == saved(only_folder("plain"))["items"]


def assert_one_line(done, status, words):
    assert (done.returncode, done.stdout) == (status, "")
    (line,) = done.stderr.splitlines()
    assert words in line
    assert not list(Path().glob("results/*"))


@pytest.mark.parametrize("wire", WIRES)
def test_a_server_that_is_down_is_one_line(wire):
    with serve(wire) as server:
        server.stop()
        done = simplebench("run", *server.args, "--progress", "none", "--retries", 1)
    assert_one_line(done, 3, "127.0.0.1")


def test_a_refused_key_and_an_unknown_model_are_one_line():
    with serve("openai", key=KEY) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "dummy-wrong-key")
        assert_one_line(simplebench("run", *server.args), 3, "key")
    with serve("ollama") as server:
        unknown = simplebench("run", "absent", "--base-url", server.base_url)
        assert_one_line(unknown, 3, "ollama pull absent")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--level", 11], "--level cannot be 11"),
        (["--suite", "baselin"], "Did you mean 'baseline'?"),
        (["--suite", "baseline", "--suite", "baseline"], "given twice"),
        (["--thinking", "on"], "think"),
        (["--sandbox", "docker"], "docker sandbox cannot be used"),
        (["--out", "/dev/null/x", "--progress", "none"], "Choose another with --out"),
    ],
)
def test_a_bad_option_is_one_line_before_any_request(options, words):
    with serve("ollama") as server:
        assert_one_line(simplebench("run", *server.args, *options), 2, words)
    assert not server.requests


def test_no_credential_reaches_disk_or_screen(monkeypatch):
    secrets = [KEY, "dummy-header-77aa88bb", "dummy-query-99cc00dd"]
    monkeypatch.setenv("MY_KEY", KEY)
    with serve("openai", ["ANSWER: 0", Fault(500, " ".join(secrets))], key=KEY) as server:
        Path("simplebench.toml").write_text(
            f'[models.mine]\nmodel = "{server.model}"\napi_key_env = "MY_KEY"\n'
            f'base_url = "{server.base_url}?key={secrets[2]}"\n'
            f'headers = {{X-Team = "{secrets[1]}"}}\n'
        )
        done = simplebench("run", "mine", "--suite", doubling_pack(7), "--retries", 0)
    shown = done.stdout + done.stderr + everything_written()
    assert "[redacted]" in done.stdout
    assert [secret for secret in secrets if secret in shown] == []


def test_text_from_a_server_or_pack_stays_text_in_the_terminal():
    with serve("openai", Fault(500, "\x1b]0;owned\x07[bold]x[/red]")) as server:
        pack = doubling_pack(6, "[red]\x1b[2J.jsonl")
        done = simplebench("run", *server.args, "--suite", pack, "--retries", 0, "--no-report")
    assert "[bold]x[/red]" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "simplebench", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pydantic", "aiohttp", "rich.console", "yaml"}


def test_a_plain_run_imports_no_analysis_library_or_sdk():
    with serve("openai", doubler()) as server:
        run = ["run", *server.args, "--suite", doubling_pack(1), "--no-report"]
        command = [sys.executable, "-X", "importtime", "-m", "simplebench", *run]
        done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "aiohttp.client" in imported
    assert not imported & {"scipy", "numpy", "pandas", "plotly", "boto3", "litellm", "docker"}


def test_only_the_typed_flags_are_built_but_a_misspelt_one_is_compared_with_all():
    arguments = ["run", "tiny", "--items=3", "--seed", "1"]
    command = typer.main.get_command(app_for(arguments)).commands["run"]
    built = {parameter.name for parameter in command.params}
    assert built & RunOptions.model_fields.keys() == {"items", "seed"}
    assert "--concurrency" in simplebench(*arguments, "--concurency", 2).stderr


def test_the_next_model_runs_although_the_reader_has_gone():
    with serve("openai", doubler(), models=["a", "b"]) as server:
        options = ["--model", "openai/b", "--suite", doubling_pack(1), "--no-report"]
        with started("run", *server.args, *options) as process:
            process.stdout.close()
            process.stderr.read()
    assert (process.returncode, len(server.requests)) == (0, 2)
