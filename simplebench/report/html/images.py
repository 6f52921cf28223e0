"""The images of a report. Each is in the page once, as a line that results refer to."""

from markupsafe import Markup

from simplebench.records.images import Image


class PageImages:
    def __init__(self, room: int) -> None:
        self._lines: dict[str, int | None] = {}
        self._urls: list[str] = []
        self._room = room  # bytes
        self.left_out = 0  # for lack of room

    def view(self, image: Image) -> dict[str, object]:
        """Describe an image for the page's script. Without a `line` it cannot be shown."""
        if image.sha256 not in self._lines:
            self._lines[image.sha256] = self._add(image)
        title = f"{image.format.upper()} image of {image.width:,} × {image.height:,} pixels"
        where = "It is in result.json." if image.is_stored else "The saved run lacks it."
        line = self._lines[image.sha256]
        return {"line": line, "title": f"{title}, not shown. {where}" if line is None else title}

    def _add(self, image: Image) -> int | None:
        if not image.is_stored:
            return None
        if len(url := image.as_data_url()) > self._room:
            self.left_out += 1
            return None
        self._room -= len(url)
        self._urls.append(url)
        return len(self._urls) - 1

    def lines(self) -> Markup:
        return Markup("\n".join(self._urls))
