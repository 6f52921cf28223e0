"""A meeting planner that counts time in minutes after midnight."""

SLOT_MINUTES = pick(5, 6, 10, 12, 15, 20, 30)  #: the spacing of the booking grid in minutes
OPENS_AT = n(42, 57) * 10  #: the minute at which the office opens
CLOSES_AT = n(100, 115) * 10  #: the minute at which the office closes
FREE_MINUTES = n(10, 45)  #: the number of free minutes in a booking
MINUTE_CENTS = n(11, 60)  #: the price of a minute in cents

#: module clock times daytime :: Times of day.

def to_minutes(text: str) -> int:
    """Return the minutes after midnight for a time written as "HH:MM"."""
    return int(text[:2]) * 60 + int(text[3:])  #: logic * 60 → * 100  #: boundary text[3:] → text[4:] | text[3:4]
#: names parse_time read_clock
#: cases [f"{n(10, 22)}:{n(10, 58)}"], [f"0{n(1, 9)}:{n(10, 58)}"], ["00:00"], ["23:59"], [f"{n(10, 22)}:0{n(1, 9)}"]
#: rejects `text` is not a time from "00:00" to "23:59" with two digits on each side of the colon :: ["24:00"], [f"{n(10, 23)}:60"], [f"{n(10, 23)}.{n(10, 59)}"], [f"{n(10, 23)}:{n(1, 9)}"], [f"-{n(1, 9)}:30"], ["12:005"]
#: command

def to_clock(minutes: int) -> str:
    """Return the time as "HH:MM". Minute 1440 is "00:00" again, and so on."""
    hours, rest = divmod(minutes % 1440, 60)  #: boundary 1440 → 1441 | 1439  #: logic hours, rest → rest, hours
    return f"{hours:02d}:{rest:02d}"  #: logic {rest:02d} → {rest}
#: names format_time show_clock
#: cases [n(0, 23) * 60 + n(0, 9)], [n(600, 1400)], [1439], [1440], [1440 + n(1, 900)], [0]
#: rejects `minutes` is negative :: [-1], [-n(2, 900)]

def next_slot(minute: int) -> int:
    """Return the first grid time at or after `minute`. Grid times are multiples of SLOT_MINUTES."""
    return (minute + SLOT_MINUTES - 1) // SLOT_MINUTES * SLOT_MINUTES  #: boundary - 1) → - 2) | + 1)  #: logic (minute + SLOT_MINUTES - 1) → minute
#: names snap_to_grid grid_time
#: cases [SLOT_MINUTES * n(1, 20)], [SLOT_MINUTES * n(21, 40)], [SLOT_MINUTES * n(1, 40) + 1], [n(1, 1400)], [0]
#: rejects `minute` is negative :: [-1], [-n(2, 900)]
#: command

#: module spans intervals periods :: Spans [start, end], which include the start but not the end.

def do_overlap(first: list, second: list) -> bool:
    """Return whether two spans overlap. Spans that only touch do not."""
    return first[0] < second[1] and second[0] < first[1]  #: boundary first[0] < → first[0] <=  #: boundary second[0] < → second[0] <=  #: logic and → or
#: names spans_clash share_time
#: cases [[n(0, 50), (a := n(60, 90))], [a, n(100, 200)]], [[(a := n(60, 90)), 120], [n(0, 50), a]], [[0, (a := n(60, 90))], [a - 1, 99]], [[n(20, 30), 40], [n(0, 9), 90]], [[0, n(1, 9)], [50, 60]]
#: rejects `first` does not have exactly 2 items :: [[1, 5, n(6, 90)], [2, 4]], [[n(1, 9)], [20, 40]]

def merge_spans(spans: list) -> list:
    """Return the spans in order of start, with those that overlap or touch joined into one."""
    merged = []
    for start, end in sorted(spans):  #: logic sorted(spans) → spans
        if merged and start <= merged[-1][1]:  #: boundary <= → < | - 1 <=
            merged[-1][1] = max(merged[-1][1], end)  #: logic max(merged[-1][1], end) → end
        else:
            merged.append([start, end])
    return merged
#: names join_spans combine_spans
#: cases [[[(a := n(30, 60)), 90], [n(0, 20), a]]], [[[0, (a := n(9, 60))], [a + 1, 99]]], [[[0, n(70, 90)], [10, n(20, 30)], [n(40, 60), 65]]], [[]], [[[a, a + n(1, 40)] for a in ints(5, 0, 200)]]
#: rejects any span in `spans` does not end after its start :: [[[0, 5], [(a := n(6, 90)), a]]], [[[n(50, 90), n(0, 40)]]]

def peak_load(spans: list) -> int:
    """Return the largest number of spans that cover one and the same minute."""
    events = [(start, 1) for start, _ in spans] + [(end, -1) for _, end in spans]  #: boundary (end, -1) → (end + 1, -1) | (end - 1, -1)
    load = peak = 0
    for _, change in sorted(events):  #: logic sorted(events) → events | sorted(set(events))
        load += change
        peak = max(peak, load)
    return peak
#: names most_at_once busiest_load
#: cases [[[n(0, 20), (a := n(30, 60))], [a, 90]]], [[[0, (a := n(30, 60))], [a - 1, 90]]], [[[5, n(10, 30)], [5, n(40, 60)], [70, 80]]], [[]], [[[a, a + n(1, 60)] for a in ints(6, 0, 150)]]
#: rejects any span in `spans` does not end after its start :: [[[0, 5], [(a := n(6, 90)), a]]], [[[n(50, 90), n(0, 40)]]]

#: module diary agenda office :: One day in the office.

def free_spans(busy: list) -> list:
    """Return the free spans, in order: the longest non-empty spans between minute OPENS_AT and
    minute CLOSES_AT that overlap no busy span. Busy spans may reach outside those hours."""
    free = []
    cursor = OPENS_AT
    for start, end in merge_spans(busy):  #: logic merge_spans(busy) → busy
        start = min(start, CLOSES_AT)  #: logic min(start, CLOSES_AT) → max(start, OPENS_AT)
        if start > cursor:  #: boundary > → >= | - 1 >
            free.append([cursor, start])
        cursor = max(cursor, end)  #: logic max(cursor, end) → end
    if cursor < CLOSES_AT:  #: boundary < → <= | + 1 <
        free.append([cursor, CLOSES_AT])
    return free
#: names open_gaps idle_spans
#: cases [[[n(800, 900), CLOSES_AT], [OPENS_AT, n(600, 700)]]], [[[OPENS_AT + 1, n(600, 700)], [800, CLOSES_AT - 1]]], [[[n(0, 90), 200], [n(1200, 1300), 1400]]], [[]], [[[a, a + n(10, 90)] for a in ints(4, 500, 1000)]]

def booking_fee(length: int, rooms: int) -> int:
    """Return the fee in cents. The length is rounded up to the grid; its first FREE_MINUTES minutes
    are free, and every other minute costs MINUTE_CENTS for each room."""
    paid = max(0, next_slot(length) - FREE_MINUTES)  #: boundary max(0, → max(1,  #: logic next_slot(length) → length
    return paid * MINUTE_CENTS * rooms
#: names room_fee hire_cost
#: cases [n(1, 5), n(1, 4)], [0, n(1, 9)], [SLOT_MINUTES * n(10, 20) + 1, n(2, 4)], [n(50, 300), 1], [SLOT_MINUTES * n(10, 20), 2]
#: rejects `rooms` is zero or negative :: [n(1, 200), 0], [n(1, 200), -n(1, 4)]
#: command

#: module planner scheduler booking :: Finding times that suit everyone.

def can_book(start: str, length: int, busy: list) -> bool:
    """Return whether `length` minutes from `start` ("HH:MM") overlap no busy span."""
    begin = to_minutes(start)
    return not any(do_overlap([begin, begin + length], span) for span in busy)  #: boundary begin + length → begin + length - 1 | begin + length + 1  #: logic any( → all(
#: names is_bookable has_room
#: cases ["10:00", (a := n(10, 90)), [[600 + a, 800]]], ["09:30", (a := n(10, 90)), [[0, 60], [569 + a, 800]]], ["12:15", n(1, 60), [[n(600, 700), 735]]], ["08:00", 1, []]
#: rejects `length` is zero or negative :: ["10:00", 0, []], ["11:30", -n(1, 60), [[0, 60]]]

def earliest_start(diaries: list, length: int) -> str | None:
    """Each diary is a list of busy spans. Return as "HH:MM" the first grid time from which
    `length` minutes lie within a free span of everyone, or None if there is none."""
    busy = [span for spans in diaries for span in spans]  #: boundary in diaries → in diaries[1:] | in diaries[:-1]
    for start, end in free_spans(busy):
        begin = next_slot(start)  #: logic next_slot(start) → start
        if begin + length <= end:  #: boundary <= → < | - 1 <=  #: logic begin + → start +
            return to_clock(begin)
    return None
#: names first_opening find_meeting
#: cases [[[[0, 600]], [[600 + (a := n(20, 90)), 900]]], a], [[[[0, 659]], [[660 + (a := n(20, 90)), n(800, 900)]]], a + 1], [[[[0, n(10, 14) * 60 + 1]], []], n(1, 60)], [[[[n(0, 400), 1300]]], 1], [[], n(1, 90)]
#: rejects `length` is zero or negative :: [[], 0], [[[[0, 600]]], -n(1, 60)]

def day_cost(meetings: list) -> int:
    """Meetings are ["HH:MM", "HH:MM"] pairs. Return the fee for hiring, from the first start
    to the last end, as many rooms as are ever in use at once. No meetings cost 0."""
    spans = [[to_minutes(start), to_minutes(end)] for start, end in meetings]
    if not spans:  #: boundary not spans → len(spans) <= 1
        return 0
    length = max(end for _, end in spans) - min(start for start, _ in spans)  #: logic max(end for _, end in spans) → max(spans)[1]
    return booking_fee(length, peak_load(spans))  #: logic peak_load(spans) → len(spans)
#: names daily_hire cost_of_day
#: cases [[["09:00", f"16:{n(10, 59)}"], ["10:00", "11:00"], ["11:00", f"12:{n(10, 59)}"]]], [[[f"08:{n(10, 59)}", f"1{n(1, 9)}:00"]]], [[]], [[["13:00", f"14:{n(10, 59)}"], ["08:30", "09:05"], ["08:30", "10:00"]]]
