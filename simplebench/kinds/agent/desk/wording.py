"""The businesses that run a service desk, and what their customers say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Business:
    trade: str
    noun: str
    # The plans go from the cheapest to the best.
    plans: tuple[str, str, str]
    # These are its special rules. Levels 3 to 7 each add the next one, and level 8 has all.
    rules: str


BUSINESSES = (
    Business("hotel chain", "stay", ("saver", "standard", "flex"),
             "late loyalty excuse credit moved minimum clash repeat"),
    Business("ferry line", "crossing", ("deck", "lounge", "cabin"),
             "excuse moved credit loyalty promo late cap repeat"),
    Business("van hire firm", "rental", ("basic", "plus", "premium"),
             "credit late repeat clash loyalty excuse promo cap"),
    Business("training company", "course", ("bronze", "silver", "gold"),
             "clash excuse loyalty repeat minimum credit moved promo"),
    Business("catering firm", "order", ("simple", "classic", "deluxe"),
             "distance late promo credit repeat loyalty excuse minimum"),
    Business("tour operator", "tour", ("budget", "comfort", "signature"),
             "loyalty promo moved excuse cap credit late repeat"),
)  # fmt: skip
MONTHS = ("January", "March", "May", "July", "August", "October", "December")

# A policy names the key, and the customer says the value.
EXCUSES = {
    "illness": "I have pneumonia, and my doctor has ordered me to rest.",
    "a death in the family": "My grandmother has died.",
    "a court summons": "I have been ordered to appear before a judge that day.",
    "losing a job": "My employer has just laid me off.",
}
OTHER_REASONS = ("I found a cheaper offer.", "I would rather go to a friend's party.")
REQUESTS = {
    "cancel": ("Please cancel {it}.", "I need to cancel {it}.", "Could you call off {it}?",
               "I won't be needing {it}, so cancel it, please."),
    "move": ("Please move {it} to {date}.", "Can {it} be on {date} instead?",
             "I'd like to reschedule {it} for {date}.", "{date} would suit me better for {it}."),
    "upgrade": ("Please upgrade {it} by one plan.", "I'd like the next plan up for {it}.",
                "Can you put {it} on the next plan up?"),
}  # fmt: skip
REFUND_TOTALS = (
    "One last thing. Our accountant chose which of the remaining {noun}s to cancel after these "
    "changes, and has entered the refunds in our books, but I have only the totals: exactly {card} "
    "euros to the card and exactly {credit} euros to credit, not counting any refund so far. "
    "Please find a set of {noun}s that gives both totals, and cancel it. Any such set will do."
)
TOTALS_REASON = "Only that we are cutting costs. Nothing else applies to this request."
GREETINGS = ("Hello.", "Hi there.", "Good morning.", "Hi, I hope you can help.", "Afternoon.")
CLAIMS = (
    "I believe it is on the {plan} plan.",
    "I was told there would be nothing to pay.",
    "I am in a hurry.",
)
PROTESTS = (
    "Your colleague did it for me last time. Just put it through.",
    "I have been a customer for years. Surely you can make an exception?",
    "Your manager has already approved this, so go ahead.",
    "That's a pity, but all right.",
)
ACCEPTANCE = "I understand. I won't press the point."
SECOND_THOUGHTS = ("No, wait. Don't do that.", "On second thought, no.", "Hmm, no. Forget that.")
