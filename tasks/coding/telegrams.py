"""The codec of a radio link that sends lists of numbers."""

CHECK_MODULUS = pick(89, 97, 101, 113, 127, 131, 151, 163, 179, 191, 211, 251)  #: the modulus of the checksum
LONGEST_RUN = n(3, 9)  #: the longest run that one pair may stand for
FRAME_VALUES = n(3, 8)  #: the number of values that a frame carries
COUNTER_SIZE = n(8, 64)  #: the number of different sequence numbers
FIRST_DELAY = n(2, 30) * 5  #: the delay in ms before the first retry
DELAY_CAP = n(20, 90) * 100  #: the longest delay in ms
LARGEST_BASE = n(16, 36)

#: module arithmetic numerals digits :: Arithmetic for the link.

def to_digits(number: int, base: int) -> list:
    """Return the digits of `number` in `base`, most significant first. Zero is [0]."""
    digits = []
    while number >= base:  #: boundary >= → >
        number, digit = divmod(number, base)
        digits.append(digit)
    return [number] + digits[::-1]  #: logic digits[::-1] → digits
#: names split_digits digits_in_base
#: cases [(a := n(2, 16)) ** n(1, 3), a], [n(1, 9) * 100 + n(1, 4) * 10 + n(5, 9), 10], [n(100, 900), 2], [0, LARGEST_BASE], [(a := n(3, 16)) - 1, a]
#: rejects `number` is negative :: [-1, n(2, 16)], [-n(2, 900), 10]
#: rejects `base` is below 2 or above LARGEST_BASE :: [0, 1], [n(1, 900), LARGEST_BASE + 1], [n(1, 900), 0]

def weighted_sum(values: list) -> int:
    """Return the checksum: the sum of each value times its position (from 1), modulo CHECK_MODULUS."""
    return sum(i * value for i, value in enumerate(values, 1)) % CHECK_MODULUS  #: boundary values, 1 → values | values, 2  #: logic i * value → i + value
#: names check_value checksum_of
#: cases [ints(4, 30, 254)], [ints(7, 0, 255)], [[n(1, 80)]], [[255, 0]], [[]]
#: rejects any item of `values` is below 0 or above 255 :: [[n(0, 255), 256]], [[-1, n(0, 255)]], [[3, n(257, 900), 4]]

def advance_counter(sequence: int, steps: int) -> int:
    """Return the sequence number `steps` later. There are COUNTER_SIZE of them, from 0, in a cycle."""
    return (sequence + steps) % COUNTER_SIZE  #: boundary % COUNTER_SIZE → % (COUNTER_SIZE + 1) | % (COUNTER_SIZE - 1)  #: logic sequence + steps → sequence - steps
#: names later_sequence step_sequence
#: cases [(a := n(1, 7)), COUNTER_SIZE - a], [(a := n(0, 6)), COUNTER_SIZE - a - 1], [n(0, 7), n(70, 200)], [n(0, 7), 0], [n(0, 4), n(1, 3)]
#: rejects `steps` is negative :: [n(0, 7), -1], [n(0, 7), -n(2, 30)]
#: command

def retry_delay(attempt: int) -> int:
    """Return the ms before retry number `attempt`: FIRST_DELAY for the first, then twice as long each
    time, but never over DELAY_CAP."""
    return min(DELAY_CAP, FIRST_DELAY * 2 ** (attempt - 1))  #: boundary (attempt - 1) → attempt | (attempt + 1)  #: logic min → max
#: names backoff_ms pause_before
#: cases [1], [2], [n(3, 4)], [n(5, 9)], [n(12, 20)], [n(21, 30)]
#: rejects `attempt` is zero or negative :: [0], [-1], [-n(2, 9)]
#: command

#: module runlength compression squeeze :: Run-length coding, as a flat list: count, value, count, ...

def pack_runs(values: list) -> list:
    """Return the run-length code of `values`. A run of over LONGEST_RUN is split, full parts first."""
    code = []
    for value in values:
        if code and code[-1] == value and code[-2] < LONGEST_RUN:  #: boundary < → <= | + 1 <  #: logic code[-1] == → code[1] ==
            code[-2] += 1
        else:
            code += [1, value]  #: logic [1, value] → [0, value]
    return code
#: names encode_runs compress_values
#: cases [[n(0, 99)] * (LONGEST_RUN + 1)], [[n(0, 9)] + [n(10, 99)] * LONGEST_RUN], [ints(8, 0, 1)], [[]]
#: rejects any item of `values` is below 0 or above 255 :: [[n(0, 255), 256]], [[-1, n(0, 255)]]

def unpack_runs(code: list) -> list:
    """Return the values that a run-length code stands for."""
    values = []
    for index in range(0, len(code), 2):  #: boundary len(code) → len(code) - 2  #: boundary range(0 → range(2
        values += [code[index + 1]] * code[index]  #: logic [code[index + 1]] * code[index] → [code[index]] * code[index + 1]
    return values
#: names decode_runs expand_code
#: cases [[n(1, 3), n(4, 9), n(1, 3), n(10, 20)]], [[1, n(2, 20)]], [[2, 0, 1, n(2, 9), 3, 0]], [[]]
#: rejects `code` has an odd number of items :: [ints(3, 1, 5)], [[n(1, 5)]]

#: module frames framing packets :: Frames: a sequence number, the payload, then a checksum.

def make_frame(sequence: int, payload: list) -> list:
    """Return a frame. Its checksum covers the sequence number and the payload."""
    body = [sequence] + payload
    return body + [weighted_sum(body)]  #: logic weighted_sum(body) → weighted_sum(payload)  #: boundary (body) → (body[:-1])
#: names build_frame seal_payload
#: cases [n(1, 7), ints(3, 1, 80)], [0, ints(5, 30, 255)], [n(1, 7), []]
#: rejects `sequence` is negative :: [-1, ints(2, 0, 9)], [-n(2, 9), []]

def is_intact(frame: list) -> bool:
    """Return whether a frame is intact: it has at least 2 items, and the last is the checksum
    of those before it."""
    return len(frame) >= 2 and weighted_sum(frame[:-1]) == frame[-1]  #: boundary >= 2 → > 2  #: logic frame[:-1] → frame[1:-1]
#: names frame_is_valid passes_check
#: cases [[(a := n(1, 60)), a]], [[(a := n(1, 7)), (b := n(1, 30)), a + 2 * b]], [[(a := n(1, 7)), 4, a + 9]], [[0]], [[]]

def frames_needed(count: int, copies: int) -> int:
    """Return the frames sent for `count` values, at up to FRAME_VALUES a frame, each `copies` times."""
    return (count + FRAME_VALUES - 1) // FRAME_VALUES * copies  #: boundary - 1) → - 2) | + 1)
#: names frame_count frames_sent
#: cases [FRAME_VALUES * n(1, 30), n(1, 4)], [FRAME_VALUES * n(1, 30) + 1, n(2, 4)], [n(50, 400), 1], [0, 2]
#: rejects `copies` is zero or negative :: [n(1, 90), 0], [n(1, 90), -n(1, 5)]
#: command

#: module link transport channel :: Sending and receiving whole messages.

def total_wait(retries: int) -> int:
    """Return the ms spent waiting before retries 1 to `retries`, inclusive."""
    return sum(retry_delay(attempt) for attempt in range(1, retries + 1))  #: boundary retries + 1 → retries | retries + 2  #: logic retry_delay(attempt) → retry_delay(retries)
#: names waiting_time time_lost
#: cases [0], [1], [n(2, 4)], [n(5, 9)], [n(10, 15)]
#: rejects `retries` is negative :: [-1], [-n(2, 9)]
#: command

def send_number(number: int, base: int, first: int) -> list:
    """Return the frames for a number: the run-length code of its digits in `base` is cut into
    payloads of FRAME_VALUES values (the last may be shorter), with sequence numbers from `first` on."""
    code = pack_runs(to_digits(number, base))
    frames = []
    for start in range(0, len(code), FRAME_VALUES):  #: boundary len(code) → len(code) + 1
        sequence = advance_counter(first, len(frames))  #: logic len(frames) → start
        frames.append(make_frame(sequence, code[start : start + FRAME_VALUES]))  #: boundary start + FRAME_VALUES → start + FRAME_VALUES - 1
    return frames
#: names encode_number number_frames
#: cases [int(("12" * 4)[: FRAME_VALUES - 1] + str(n(3, 9))), 10, n(0, 7)], [n(9000, 90000), 2, COUNTER_SIZE - 1], [n(100, 900), n(3, 9), 0], [0, 2, n(0, 7)]
#: rejects `first` is negative :: [n(1, 90), 10, -1], [5, 2, -n(2, 9)]

def receive_values(frames: list, first: int) -> list:
    """Go through the frames in order, and accept each that is intact and has the next sequence
    number, starting with `first`; ignore the others. Join the accepted payloads, drop the last
    item if their number is odd, and return the values that this run-length code stands for."""
    code = []
    wanted = first
    for frame in frames:
        if is_intact(frame) and frame[0] == wanted:  #: logic == wanted → >= wanted  #: logic is_intact(frame) and → frame and
            code += frame[1:-1]  #: boundary 1:-1 → 1: | :-1
            wanted = advance_counter(wanted, 1)  #: logic advance_counter(wanted, 1) → wanted + 1
    return unpack_runs(code[: len(code) // 2 * 2])
#: names read_frames decode_frames
#: cases [[[COUNTER_SIZE - 1, 2, COUNTER_SIZE + 3], [0, (a := n(1, 20)), 1, 2 * a + 3]], COUNTER_SIZE - 1], [[[1, 2, 9, 0], [2, 1, 5, 19], [1, 3, (a := n(1, 20)), 7 + 3 * a]], 1], [[], 0]
#: rejects `first` is negative :: [[], -1], [[], -n(2, 9)]
