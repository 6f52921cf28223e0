"""The programs of tasks/coding/ again, written from their docstrings and by other methods."""

import re
from fractions import Fraction
from itertools import count, groupby, pairwise
from math import ceil, floor, prod
from types import SimpleNamespace


def first(test, start=0):
    return next(number for number in count(start) if test(number))


def chunks(items, size):
    return [items[at : at + size] for at in range(0, len(items), size)]


def covered(spans):
    return {minute for start, end in spans for minute in range(start, end)}


def as_spans(minutes):
    starts = sorted(minute for minute in minutes if minute - 1 not in minutes)
    return [[start, first(lambda minute: minute not in minutes, start)] for start in starts]


class Parcels(SimpleNamespace):
    def weight_steps(self, grams):
        return ceil(Fraction(grams, self.STEP_GRAMS))

    def is_bulky(self, sides):
        return not all(side <= self.LONGEST_SIDE for side in sides)

    def billable_grams(self, grams, sides):
        return sorted([grams, floor(Fraction(prod(sides), self.VOLUME_DIVISOR))])[1]

    def base_postage(self, grams, zone):
        return self.STEP_CENTS * self.weight_steps(grams) + self.ZONE_CENTS * len(range(1, zone))

    def less_percent(self, cents, percent):
        return floor(cents - Fraction(cents * percent, 100) + Fraction(1, 2))

    def parcel_price(self, grams, sides, zone):
        surcharge = self.is_bulky(sides) * self.BULKY_CENTS * (1 if zone in (1, 2) else 2)
        return self.base_postage(self.billable_grams(grams, sides), zone) + surcharge

    def fill_boxes(self, weights, capacity):
        boxes = [[] for _ in weights]
        for weight in sorted(weights)[::-1]:
            next(box for box in boxes if capacity - sum(box) >= weight).append(weight)
        return [box for box in boxes if box]

    def split_evenly(self, total, parts):
        return [len(range(part, total, parts)) for part in range(parts)]

    def order_total(self, parcels, zone):
        percent = 0 if len(parcels) < self.BULK_COUNT else self.BULK_PERCENT
        return self.less_percent(sum(self.parcel_price(*one, zone) for one in parcels), percent)

    def shared_postage(self, weights, capacity, zone, payers):
        prices = [self.base_postage(sum(box), zone) for box in self.fill_boxes(weights, capacity)]
        return self.split_evenly(sum(prices), payers)


class Meetings(SimpleNamespace):
    def to_minutes(self, text):
        hours, minutes = map(int, text.split(":"))
        return 60 * hours + minutes

    def to_clock(self, minutes):
        return ":".join(str(part).zfill(2) for part in (minutes // 60 % 24, minutes % 60))

    def next_slot(self, minute):
        return first(lambda time: time % self.SLOT_MINUTES == 0, minute)

    def do_overlap(self, one, other):
        return bool(covered([one]) & covered([other]))

    def merge_spans(self, spans):
        return as_spans(covered(spans))

    def peak_load(self, spans):
        return max((sum(a <= time < b for a, b in spans) for time in covered(spans)), default=0)

    def free_spans(self, busy):
        return as_spans(covered([[self.OPENS_AT, self.CLOSES_AT]]) - covered(busy))

    def booking_fee(self, length, rooms):
        return len(range(self.FREE_MINUTES, self.next_slot(length))) * rooms * self.MINUTE_CENTS

    def can_book(self, start, length, busy):
        begin = self.to_minutes(start)
        return covered(busy).isdisjoint(range(begin, begin + length))

    def earliest_start(self, diaries, length):
        free = covered([[self.OPENS_AT, self.CLOSES_AT]]).difference(*map(covered, diaries))
        grid = range(0, 1440, self.SLOT_MINUTES)
        return next((self.to_clock(t) for t in grid if free.issuperset(range(t, t + length))), None)

    def day_cost(self, meetings):
        spans = [list(map(self.to_minutes, meeting)) for meeting in meetings]
        used = covered(spans)
        return self.booking_fee(max(used) + 1 - min(used), self.peak_load(spans)) if used else 0


class Typesetting(SimpleNamespace):
    def shorten_text(self, text, width):
        return text[: width - self.DOT_COUNT].ljust(width, ".") if text[width:] else text

    def centre_text(self, text, width):
        return f"{text:^{width}}"

    def next_tab_stop(self, column):
        return first(lambda stop: stop % self.TAB_WIDTH == 0, column + 1)

    def joined_length(self, words):
        return len(" ".join(words))

    def expand_tabs(self, line):
        return line.expandtabs(self.TAB_WIDTH)

    def wrap_words(self, text, width):
        lines = re.findall(rf"(\S.{{0,{width - 1}}}|\S+)(?: |$)", " ".join(text.split()))
        return [line.split() for line in lines]

    def justify_line(self, words, width):
        padded = words[:-1]
        for space in range(width - len("".join(words)) if padded else 0):
            padded[space % len(padded)] += " "
        return "".join(padded) + words[-1]

    def page_of_line(self, line):
        return ceil(Fraction(line, self.PAGE_LINES))

    def reading_seconds(self, words, pictures):
        return ceil(Fraction(words, self.WORDS_A_MINUTE) * 60) + self.PICTURE_SECONDS * pictures

    def set_paragraph(self, text, width):
        lines = self.wrap_words(text, width)
        return [" ".join(w) if w is lines[-1] else self.justify_line(w, width) for w in lines]

    def contents_page(self, chapters, width):
        return [
            [
                self.centre_text(self.shorten_text(self.expand_tabs(title), width), width),
                self.page_of_line(1 + sum(earlier for _, earlier in chapters[:at])),
                self.reading_seconds(10 * lines, 1),
            ]
            for at, (title, lines) in enumerate(chapters)
        ]


class League(SimpleNamespace):
    def is_rout(self, scored, conceded):
        return not scored < conceded + self.ROUT_MARGIN

    def goal_difference(self, games):
        return sum(scored for scored, _ in games) - sum(conceded for _, conceded in games)

    def ban_length(self, yellows, reds):
        return len(range(self.CARD_LIMIT, yellows + 1, self.CARD_LIMIT)) + self.RED_BAN * reds

    def match_points(self, scored, conceded):
        win = self.WIN_POINTS * (scored > conceded)
        return win + self.is_rout(scored, conceded) + (scored == conceded)

    def recent_form(self, games):
        return sum(self.match_points(*game) for game in games[::-1][: self.FORM_GAMES])

    def unbeaten_run(self, games):
        return max(map(len, "".join("L" if a < b else "-" for a, b in games).split("L")))

    def games_of(self, team, matches):
        return [m[2:] if m[0] == team else m[:1:-1] for m in matches if team in m[:2]]

    def shared_places(self, keys):
        return [sorted(keys, reverse=True).index(key) + 1 for key in keys]

    def prize_money(self, place, teams):
        return len(range(place, teams)) * self.PRIZE_STEP * (2 if place in (1, 2, 3) else 1)

    def league_table(self, matches):
        games = {team: self.games_of(team, matches) for match in matches for team in match[:2]}
        points = {team: sum(self.match_points(*game) for game in games[team]) for team in games}
        places = self.shared_places([(points[t], self.goal_difference(games[t])) for t in games])
        return sorted(map(list, zip(places, points, points.values(), strict=True)))

    def team_report(self, team, matches):
        places = {name: place for place, name, _ in self.league_table(matches)}
        games = self.games_of(team, matches)
        return {
            "form": self.recent_form(games),
            "unbeaten": self.unbeaten_run(games),
            "prize": self.prize_money(places[team], len(places)),
        }


class Warehouse(SimpleNamespace):
    def is_inside(self, cell, rows, columns):
        return cell[0] in range(rows) and cell[1] in range(columns)

    def block_distance(self, one, other):
        return sum(max(pair) - min(pair) for pair in zip(one, other, strict=True))

    def energy_needed(self, steps, load):
        return steps * self.STEP_COST + steps * floor(Fraction(load, self.LOAD_UNIT))

    def charging_minutes(self, target, level):
        return first(lambda minutes: level + minutes * self.CHARGE_RATE >= target)

    def has_signal(self, cell, masts):
        return not all(self.block_distance(cell, mast) > self.RADIO_RANGE for mast in masts)

    def _step(self, plan, cell, move):
        row = cell[0] + (move == "D") - (move == "U")
        column = cell[1] + (move == "R") - (move == "L")
        is_open = min(row, column) >= 0 and "".join(plan[row : row + 1])[column:][:1] == "."
        return [row, column] if is_open else cell

    def open_neighbours(self, plan, cell):
        return [near for move in "UDLR" if (near := self._step(plan, cell, move)) != cell]

    def follow_moves(self, plan, start, moves):
        for move in moves:
            start = self._step(plan, start, move)
        return start

    def shortest_route(self, plan, start, goal):
        reached = {tuple(start)}
        for steps in range(len("".join(plan))):
            if tuple(goal) in reached:
                return steps
            reached |= {tuple(self._step(plan, cell, move)) for cell in reached for move in "UDLR"}
        return None

    def stops_reached(self, plan, start, stops, level):
        for done, leg in enumerate(pairwise([start, *(cell for cell, _ in stops)])):
            steps = self.shortest_route(plan, *leg)
            level -= self.energy_needed(steps or 0, sum(kg for _, kg in stops[:done]))
            if steps is None or level < self.RESERVE_UNITS:
                return done
        return len(stops)

    def wait_before(self, steps, load, level):
        return self.charging_minutes(self.RESERVE_UNITS, level - self.energy_needed(steps, load))


class Telegrams(SimpleNamespace):
    def to_digits(self, number, base):
        length = first(lambda digits: base**digits > number, 1)
        return [number // base**power % base for power in reversed(range(length))]

    def weighted_sum(self, values):
        return sum(sum(values[at:]) for at in range(len(values))) % self.CHECK_MODULUS

    def advance_counter(self, sequence, steps):
        for _ in range(steps):
            sequence = 0 if sequence == self.COUNTER_SIZE - 1 else sequence + 1
        return sequence

    def retry_delay(self, attempt):
        if attempt == 1:
            return self.FIRST_DELAY
        return min(2 * self.retry_delay(attempt - 1), self.DELAY_CAP)

    def pack_runs(self, values):
        parts = [part for _, run in groupby(values) for part in chunks([*run], self.LONGEST_RUN)]
        return [number for part in parts for number in (len(part), part[0])]

    def unpack_runs(self, code):
        return [
            value for times, value in zip(code[::2], code[1::2], strict=False) for _ in range(times)
        ]

    def make_frame(self, sequence, payload):
        return [sequence, *payload, self.weighted_sum([sequence, *payload])]

    def is_intact(self, frame):
        return bool(frame) and frame == self.make_frame(frame[0], frame[1:-1])

    def frames_needed(self, values, copies):
        return len(chunks(range(values), self.FRAME_VALUES) * copies)

    def total_wait(self, retries):
        return retries and self.retry_delay(retries) + self.total_wait(retries - 1)

    def send_number(self, number, base, start):
        payloads = chunks(self.pack_runs(self.to_digits(number, base)), self.FRAME_VALUES)
        return [self.make_frame(self.advance_counter(start, i), p) for i, p in enumerate(payloads)]

    def receive_values(self, frames, start):
        accepted = []
        for frame in filter(self.is_intact, frames):
            if frame[0] == self.advance_counter(start, len(accepted)):
                accepted.append(frame)
        return self.unpack_runs([value for frame in accepted for value in frame[1:-1]])


REFERENCES = {
    reference.__name__.lower(): reference
    for reference in (Parcels, Meetings, Typesetting, League, Warehouse, Telegrams)
}
