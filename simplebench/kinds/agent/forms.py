"""The fields of a web form, and what a user wants in them."""

from dataclasses import dataclass

from simplebench.kinds.rng import Rng
from simplebench.kinds.words import NAMES, TOWNS

TITLES = (
    "Library card", "Parking permit", "Gym membership", "Workshop booking", "Allotment request",
    "Museum pass", "Volunteer sign-up", "Market stall licence",
)  # fmt: skip
DROP_DOWNS = {
    "Contact by": ("Email", "Phone", "Post"),
    "Plan": ("Monthly", "Quarterly", "Yearly"),
    "Start day": ("Monday", "Wednesday", "Friday", "Saturday"),
    "Language": ("English", "French", "Spanish", "Polish"),
}
CHECKBOXES = ("Newsletter", "Paper receipt", "Reminders", "Step-free access")
TICKED, UNTICKED = "ticked", "not ticked"


@dataclass(frozen=True)
class Field:
    label: str
    wanted: str
    sort: str = "text field"
    options: tuple[str, ...] = ()
    initial: str = ""

    def shown_with(self, value: str) -> str:
        options = f" (options: {', '.join(self.options)})" if self.options else ""
        return f'{self.sort} "{self.label}"{options}: {value or "(empty)"}'


def draw_fields(rng: Rng, level: int) -> list[Field]:
    """One more than the level: text, from level 3 drop-downs, and from level 5 checkboxes."""
    name = rng.choice(NAMES)
    texts = {
        "Town": rng.choice(TOWNS),
        "Email": f"{name.lower()}{rng.between(2, 99)}@example.com",
        "Street": f"{rng.between(2, 180)} {rng.choice(TOWNS)} Road",
        "Customer code": f"C-{rng.between(1000, 9999)}",
        "Employer": f"{rng.choice(TOWNS)} {rng.choice(('Bakery', 'Motors', 'School'))}",
    }
    drop_downs, checkboxes = level // 3, max(0, level - 3) // 2
    fields = [Field("Full name", f"{name} {rng.choice(TOWNS)}")]
    fields += [Field(it, texts[it]) for it in rng.sample(texts, level - drop_downs - checkboxes)]
    for label in rng.sample(DROP_DOWNS, drop_downs):
        fields.append(Field(label, rng.choice(DROP_DOWNS[label]), "drop-down", DROP_DOWNS[label]))
    for label in rng.sample(CHECKBOXES, checkboxes):
        wanted, initial = rng.choice((TICKED, UNTICKED)), rng.choice((TICKED, UNTICKED))
        fields.append(Field(label, wanted, "checkbox", initial=initial))
    return fields
