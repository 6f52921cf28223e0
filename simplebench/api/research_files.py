"""`research.md` and `page.html`, beside a run's `result.json`."""

from simplebench.errors import SimplebenchError
from simplebench.runner.events import Observer, SavedRun


class ResearchFiles(Observer):
    """Saves those of the first research item that wrote both, or else of the first with one."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def run_finished(self, saved: SavedRun) -> None:
        if saved.folder is None or "research" not in saved.summary.kinds:
            return
        from simplebench.runner.research_saving import save_research

        try:
            results = (one for one in saved.whole().results if one.kind == "research")
            files = max((one.details.get("files", {}) for one in results), key=len)
            save_research(files, saved.folder)
        except (OSError, SimplebenchError) as error:
            self._observer.warning(f"The research files are only in result.json: {error}")
