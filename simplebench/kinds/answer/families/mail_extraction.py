"""Extracts an invoice as it stands after a thread of corrections."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from simplebench.kinds.answer.documents import mail as wording
from simplebench.kinds.answer.documents.fields import FieldsQuestion
from simplebench.kinds.answer.documents.short_answer import REQUEST, ShortQuestion
from simplebench.kinds.family import Draw, World, WorldFamily
from simplebench.kinds.people import some_day, spelled
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import NAMES, TOWNS, bullets

MESSAGES = (0, 1, 2, 4, 7, 12, 20, 20, 20, 20)
# Further messages that may not have arrived. Only the final total shows which did.
UNCONFIRMED = (0, 0, 0, 0, 0, 0, 0, 8, 12, 16)
UNCONFIRMED_CHANGES = {
    "buyer": ("add", "remove", "exchange", "exchange"),
    "seller": ("raise price", "cut price", "swap prices"),
}
# The least that a search for that total must try, as a share of all the choices.
SEARCHED_SHARE = 0.15
LINES = (0, 2, 2, 3, 3, 4, 5, 6, 7, 7)
# The level at which each type of change first appears, and the side that may make it.
CHANGES = {
    "set count": (2, "buyer"), "set price": (2, "seller"), "set order": (3, "buyer"),
    "add": (3, "buyer"), "remove": (3, "buyer"), "delay": (3, "seller"),
    "raise price": (4, "seller"), "cut price": (4, "seller"), "exchange": (5, "buyer"),
    "match count": (6, "buyer"), "swap prices": (6, "seller"),
}  # fmt: skip
WITHDRAWALS_FROM, AUTHORITY_FROM, CONDITIONS_FROM, SHUFFLED_FROM = 4, 5, 7, 8


@dataclass
class Invoice:
    counts: dict[str, int]
    prices: dict[str, int]
    due: date
    order: str | None

    def copy(self) -> "Invoice":
        return Invoice(dict(self.counts), dict(self.prices), self.due, self.order)

    def cost(self, item: str) -> int:
        return self.counts[item] * self.prices[item]

    @property
    def total(self) -> int:
        return sum(map(self.cost, self.counts))


class Phrase(NamedTuple):
    """A change or a condition: its type, and the items and number that fill its wording."""

    type: str
    a: str = ""
    b: str = ""
    n: int = 0


class Mail(NamedTuple):
    number: int
    side: str
    change: Phrase
    condition: Phrase | None = None
    otherwise: Phrase | None = None
    confirmed: bool = True


def build(draw: Draw) -> World:
    rng, level = draw.rng, draw.level
    trade = rng.choice(list(wording.TRADES))
    company = f"{rng.choice(TOWNS)} {trade}"
    if level == 1:
        return _one_fact(rng, company)
    items, issued = rng.sample(wording.TRADES[trade], LINES[level - 1]), some_day(rng)
    number, order = f"INV-{rng.between(1000, 9999)}", f"PO-{rng.between(100, 999)}"
    # Large quantities spread the totals out, so that one can show which messages arrived.
    scale = 20 if UNCONFIRMED[level - 1] else 1
    first = Invoice(
        {item: rng.between(12 * scale, 48 * scale) for item in items},
        {item: rng.between(14, 79) for item in items},
        issued + timedelta(days=rng.between(20, 45)),
        order if rng.chance(0.5) else None,
    )
    thread = _thread(rng, first, level)
    final, rules = _replay(first, thread), _rules(level)
    if UNCONFIRMED[level - 1]:
        unused = sorted({*range(10, 100)} - {mail.number for mail in thread})
        last, final = _unconfirmed(rng, final, rng.sample(unused, UNCONFIRMED[level - 1]))
        thread += last
        rules.append(
            'Each message marked "delivery unconfirmed" may or may not have arrived. One that did '
            f"not arrive changes nothing. The final total is known to be ${final.total}, and only "
            "one choice of the messages that arrived gives that total."
        )
    line = rng.choice(wording.INVOICE_LINES)
    head = rng.choice(wording.INVOICE_HEADS).format(
        invoice=number, company=company, issued=spelled(rng, issued), due=spelled(rng, first.due)
    )
    order_line = rng.choice(wording.ORDER_LINES if first.order else wording.NO_ORDER_LINES)
    invoice = [
        head,
        order_line.format(order=order if first.order else order.replace("PO", "DN")),
        *(line.format(item=one, count=first.counts[one], price=first.prices[one]) for one in items),
    ]
    sections = [
        f"Read this invoice and the mail that followed it.\n{bullets(rules)}",
        "\n".join(invoice),
        *_written(rng, thread, issued, level),
        "Give the invoice as it finally stands. Use null for a value that is never given. Reply "
        'with a JSON object of this form, with every item under "quantities":\n'
        '{"invoice": "INV-0000", "purchase_order": "PO-000", "due": "YYYY-MM-DD", '
        f'"quantities": {{"{items[0]}": 0}}, "total": 0}}',
    ]
    expected = {
        "invoice": number,
        "purchase_order": final.order,
        "due": final.due.isoformat(),
        "quantities": final.counts,
        "total": final.total,
    }
    return FieldsQuestion("\n\n".join(sections), expected)


def _one_fact(rng: Rng, company: str) -> ShortQuestion:
    facts = rng.shuffled(wording.SIMPLE_FACTS)
    values = rng.sample(range(110, 590), len(facts))
    values = [n + 1800 if "total" in one[0] else n for one, n in zip(facts, values, strict=True)]
    body = (rng.choice(one[1:]).format(n) for one, n in zip(facts, values, strict=True))
    asked, (reader, writer) = rng.between(0, len(facts) - 1), rng.sample(NAMES, 2)
    prompt = (
        f"Read this email.\n\nDear {reader},\n{' '.join(body)}\nRegards, {writer} at {company}\n\n"
        f"{facts[asked][0]} {REQUEST}"
    )
    return ShortQuestion(prompt, str(values[asked]))


def _rules(level: int) -> list[str]:
    rules = [
        "Each message changes the invoice once, as it stands when the message is sent.",
        "The total is the sum of quantity times unit price, in dollars. There is no tax.",
    ]
    if level >= WITHDRAWALS_FROM:
        rules.append(
            "Either side may withdraw any message. Work as if a withdrawn message had never been "
            "sent, even when it is itself a withdrawal. Quoted lines (>) change nothing."
        )
    if level >= AUTHORITY_FROM:
        rules.append(
            "Only the buyer can change quantities and the purchase order. Only the seller can "
            "change prices and the due date. Ignore a change that comes from the wrong side."
        )
    if level >= SHUFFLED_FROM:
        rules.append(
            "The messages are not listed in order. All were sent on one day in UTC, and each "
            "shows its sender's local time."
        )
    return rules


def _thread(rng: Rng, first: Invoice, level: int) -> list[Mail]:
    thread: list[Mail] = []
    invoice = first
    for number in rng.sample(range(10, 100), MESSAGES[level - 1]):
        # A draw is repeated if it would leave a quantity or a price out of range.
        while True:
            mail = _mail(rng, number, thread, invoice, level)
            is_withdrawal = mail.change.type == "withdraw"
            try:
                after = (
                    _replay(first, [*thread, mail]) if is_withdrawal else _replay(invoice, [mail])
                )
            except ValueError:
                continue
            thread.append(mail)
            invoice = after
            break
    return thread


def _unconfirmed(rng: Rng, start: Invoice, numbers: list[int]) -> tuple[list[Mail], Invoice]:
    """Return messages, and an invoice that some of them lead to and whose total shows which."""
    import numpy as np

    items = list(start.counts)

    def invoice(figures: Any) -> Invoice:
        """Given a table with a column for each outcome, the invoice stands for all of them."""
        counts, prices = (dict(zip(items, half, strict=True)) for half in figures)
        return Invoice(counts, prices, start.due, start.order)

    def changed(figures: Any, side: str) -> tuple[Phrase, Any]:
        a, b = rng.sample(items, 2)
        size = rng.between(11, 99) if side == "buyer" else rng.between(2, 9)
        change, after = Phrase(rng.choice(UNCONFIRMED_CHANGES[side]), a, b, size), figures.copy()
        _apply(change, result := invoice(after))
        return change, np.array([[*result.counts.values()], [*result.prices.values()]])

    while True:
        thread: list[Mail] = []
        figures = np.array([[*start.counts.values()], [*start.prices.values()]], np.int32)[
            ..., None
        ]
        while len(thread) < len(numbers):
            side = rng.choice(("buyer", "seller"))
            change, after = changed(figures, side)
            mail = Mail(numbers[len(thread)], side, change, confirmed=False)
            # A condition on the total ties a message to all before it, so the search cannot split.
            if len(thread) % 2:
                totals = np.sort(invoice(figures).total)
                limit = int(totals[len(totals) // 2]) // 100 * 100
                otherwise, instead = changed(figures, side)
                mail = mail._replace(condition=Phrase("total", n=limit), otherwise=otherwise)
                after = np.where(invoice(figures).total > limit, after, instead)
            if after.min() >= 1:
                thread.append(mail)
                figures = np.concatenate([figures, after], axis=2)
        totals = np.asarray(invoice(figures).total)
        _, first, ways = np.unique(totals, return_index=True, return_counts=True)
        unique = first[ways == 1]
        # A search leaves a branch at once if all its totals are too high, or all too low.
        steps = np.zeros(len(unique), int)
        for depth in range(len(numbers)):
            branches = totals.reshape(-1, 2**depth)
            steps += 2 * np.sort(branches.min(0)).searchsorted(totals[unique], "right")
            steps -= 2 * np.sort(branches.max(0)).searchsorted(totals[unique])
        if hard := unique[steps >= SEARCHED_SHARE * len(totals)].tolist():
            return thread, invoice(figures[..., rng.choice(hard)].tolist())


def _mail(rng: Rng, number: int, thread: list[Mail], invoice: Invoice, level: int) -> Mail:
    side = rng.choice(("buyer", "seller"))
    if level >= WITHDRAWALS_FROM and thread and rng.chance(0.13):
        return Mail(number, side, Phrase("withdraw", n=rng.choice(thread).number))
    types = [name for name, (since, by) in CHANGES.items() if since <= level and by == side]
    if level >= CONDITIONS_FROM:
        # A value that is set outright would make the work before it needless.
        types = [name for name in types if name not in ("set count", "set price")]
    if invoice.order is None and rng.chance(0.9):
        types = [name for name in types if name != "set order"]
    if level >= AUTHORITY_FROM and rng.chance(0.1):
        side = "buyer" if side == "seller" else "seller"

    def change() -> Phrase:
        name = rng.choice(types)
        low, high = {"set order": (100, 999), "set count": (5, 60), "set price": (9, 90)}.get(
            name, (2, 9)
        )
        a, b = rng.sample(invoice.counts, 2)
        return Phrase(name, a, b, rng.between(low, high))

    if level < CONDITIONS_FROM or rng.chance(0.35):
        return Mail(number, side, change())
    a = rng.choice(list(invoice.counts))
    others = [item for item in invoice.counts if item != a]
    b = min(others, key=lambda item: abs(invoice.cost(item) - invoice.cost(a)))
    limit = invoice.total // 10 * 10 + 10 * rng.between(-3, 4)
    condition = Phrase(rng.choice(list(wording.CONDITIONS)), a, b, limit)
    return Mail(number, side, change(), condition, change())


def _replay(first: Invoice, thread: list[Mail]) -> Invoice:
    """Return the invoice after the thread. Raise ValueError if a figure ever leaves its range."""
    withdrawn = set()
    for mail in reversed(thread):
        if mail.change.type == "withdraw" and mail.number not in withdrawn:
            withdrawn.add(mail.change.n)
    invoice = first.copy()
    for mail in thread:
        if mail.number in withdrawn or mail.change.type == "withdraw":
            continue
        change = mail.change
        if mail.condition and mail.otherwise and not _holds(mail.condition, invoice):
            change = mail.otherwise
        if CHANGES[change.type][1] == mail.side:
            _apply(change, invoice)
        if min(*invoice.counts.values(), *invoice.prices.values()) < 1:
            raise ValueError("a quantity or a price fell below 1")
    return invoice


def _holds(condition: Phrase, invoice: Invoice) -> bool:
    if condition.type == "total":
        return invoice.total > condition.n
    return invoice.cost(condition.a) > invoice.cost(condition.b)


def _apply(change: Phrase, invoice: Invoice) -> None:
    counts, prices = invoice.counts, invoice.prices
    name, a, b, n = change
    match name:
        case "set count":
            counts[a] = n
        case "add" | "remove":
            counts[a] += n if name == "add" else -n
        case "exchange":
            counts[a], counts[b] = counts[a] - n, counts[b] + n
        case "match count":
            counts[a] = counts[b] + n
        case "set price":
            prices[a] = n
        case "raise price" | "cut price":
            prices[a] += n if name == "raise price" else -n
        case "swap prices":
            prices[a], prices[b] = prices[b], prices[a]
        case "delay":
            invoice.due += timedelta(days=n)
        case "set order":
            invoice.order = f"PO-{n}"


def _written(rng: Rng, thread: list[Mail], issued: date, level: int) -> list[str]:
    def worded(change: Phrase) -> str:
        return rng.choice(wording.CHANGES[change.type]).format(**change._asdict())

    names = dict(zip(("buyer", "seller"), rng.sample(NAMES, 2), strict=True))
    offsets = dict(zip(names, rng.sample((-4, -3, -1, 1, 2, 3), 2), strict=True))
    sent, messages, previous = datetime.combine(issued, time(5)), [], ""
    for mail in thread:
        sent += timedelta(minutes=rng.between(3, 11))
        offset = offsets[mail.side] if level >= SHUFFLED_FROM else 0
        clock = f"{sent + timedelta(hours=offset):%H:%M}" + (f" UTC{offset:+}" if offset else "")
        clock += "" if mail.confirmed else ", delivery unconfirmed"
        body = worded(mail.change)
        if mail.condition and mail.otherwise:
            condition = wording.CONDITIONS[mail.condition.type].format(**mail.condition._asdict())
            body = f"{condition} {body} Otherwise: {worded(mail.otherwise)}"
        lines = [f"M{mail.number} from {names[mail.side]} ({mail.side}), {clock}", body]
        if mail.change.a and rng.chance(0.6 if level < CONDITIONS_FROM else 0.15):
            lines.append(rng.choice(wording.ASIDES).format(a=mail.change.b, n=rng.between(5, 60)))
        if level >= WITHDRAWALS_FROM and previous and rng.chance(0.2):
            lines.append(f"> {previous}")
        previous = body if mail.confirmed and not mail.condition else ""
        messages.append("\n".join(lines))
    return rng.shuffled(messages) if level >= SHUFFLED_FROM else messages


FAMILY = WorldFamily(
    "mail-extraction", "answer", "Extract an invoice from a thread of corrections", build
)
