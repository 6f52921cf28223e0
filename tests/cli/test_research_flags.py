from pathlib import Path

import pytest

from tests.support.command import only_folder, simplebench
from tests.support.researcher import researcher
from tests.support.servers import serve


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("flags", [["--suite", "research"], ["--sequence", "one.yaml"]])
def test_files_are_saved_and_live_research_changes_no_exit_status(flags):
    Path("one.yaml").write_text("steps: [{name: only, suite: research}]")
    work = researcher()
    with serve("openai", lambda a: "No." if "Eiffel" in a.prompt else work(a.messages)) as server:
        command = ["run", *server.args, *flags, "--items", 1, "--no-report", "--research-live"]
        refused = simplebench(*command)
        assert refused.returncode == 2 and "research_search_url" in refused.stderr
        assert not server.requests
        Path("simplebench.toml").write_text(f'research_search_url = "{server.base_url}"')
        done = simplebench(*command)
    assert done.returncode == 0 and "Live research (not scored): fail." in done.stderr
    assert {"research.md", "page.html"} < {file.name for file in only_folder().iterdir()}
