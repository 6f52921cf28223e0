"""The price calculator of a parcel service."""

STEP_GRAMS = n(2, 12) * 50  #: the size of a weight step in grams
LONGEST_SIDE = n(60, 140)  #: the longest side in cm that is not yet bulky
VOLUME_DIVISOR = n(3, 9)  #: the cubic centimetres that count as one gram
STEP_CENTS = n(35, 95)  #: the price of a weight step in cents
ZONE_CENTS = n(110, 290)  #: the price in cents of each zone after the first
BULKY_CENTS = n(30, 90) * 10  #: the surcharge in cents for a bulky parcel
BULK_COUNT = n(3, 6)  #: the number of parcels from which an order gets a discount
BULK_PERCENT = n(6, 24)  #: the discount in percent on a large order
LAST_ZONE = n(5, 9)

#: module measures weights sizing :: Weights and sizes of parcels.

def weight_steps(grams: int) -> int:
    """Return the number of weight steps: one for every started STEP_GRAMS grams."""
    return (grams + STEP_GRAMS - 1) // STEP_GRAMS  #: boundary - 1) → - 2) | + 1)  #: logic (grams + STEP_GRAMS - 1) → grams
#: names count_steps started_steps
#: cases [1], [STEP_GRAMS * n(1, 4)], [STEP_GRAMS * n(5, 9)], [STEP_GRAMS * n(1, 9) + 1], [n(2, 9000)]
#: rejects `grams` is zero or negative :: [0], [-1], [-n(2, 900)]
#: command

def is_bulky(sides: list) -> bool:
    """Return whether a parcel is bulky: one of its three sides is over LONGEST_SIDE cm."""
    return max(sides) > LONGEST_SIDE  #: boundary > → >= | > 1 +  #: logic max(sides) → min(sides) | sides[0] | sum(sides)
#: names is_oversize counts_as_bulky
#: cases [mixed([LONGEST_SIDE, n(1, 50), n(1, 50)])], [[n(1, 50), LONGEST_SIDE + 1, 1]], [[n(1, 50), 9, n(141, 200)]], [ints(3, 1, 19)]
#: rejects `sides` does not have exactly 3 items :: [ints(2, 1, 50)], [ints(4, 1, 50)], [[]]
#: rejects any item of `sides` is zero or negative :: [[n(1, 9), 0, 5]], [[4, n(1, 9), -2]], [[0, 3, n(1, 9)]]

def billable_grams(grams: int, sides: list) -> int:
    """Return the billable weight: the larger of `grams` and the volume weight, which is
    one gram for every full VOLUME_DIVISOR cubic centimetres."""
    return max(grams, sides[0] * sides[1] * sides[2] // VOLUME_DIVISOR)  #: logic max → min  #: logic sides[2] → sides[1]
#: names charged_grams billed_weight
#: cases [n(1, 50), [n(11, 20), n(21, 30), n(31, 40)]], [n(2000, 9000), ints(3, 2, 12)], [1, [11, 13, n(17, 40)]]
#: rejects `grams` is zero or negative :: [0, ints(3, 1, 50)], [-n(1, 90), ints(3, 1, 50)]

#: module tariff rates pricing :: What one parcel costs, in cents.

def base_postage(grams: int, zone: int) -> int:
    """Return the base postage: STEP_CENTS for each weight step, ZONE_CENTS for each zone after zone 1."""
    return weight_steps(grams) * STEP_CENTS + (zone - 1) * ZONE_CENTS  #: boundary (zone - 1) → zone | (zone - 2)  #: logic weight_steps(grams) → weight_steps(grams * zone)
#: names plain_postage basic_rate
#: cases [n(1, 4000), 1], [STEP_GRAMS * n(1, 9), LAST_ZONE], [n(700, 4000), n(2, 4)], [1, 2]
#: rejects `zone` is below 1 or above LAST_ZONE :: [n(1, 900), 0], [n(1, 900), LAST_ZONE + 1], [5, -n(1, 5)]
#: command

def less_percent(cents: int, percent: int) -> int:
    """Return `cents` less `percent` percent, to the nearest cent; half a cent rounds up."""
    return (cents * (100 - percent) + 50) // 100  #: boundary + 50 → + 49 | + 51  #: logic (100 - percent) → percent
#: names after_discount reduced_price
#: cases [n(1, 400) * 2 + 1, 50], [n(1, 40) * 100 + 51, 1], [n(100, 9000), n(2, 40)], [n(1, 900), 0], [n(1, 900), 100], [0, 7]
#: rejects `percent` is below 0 or above 100 :: [n(1, 900), -1], [n(1, 900), 101], [80, n(102, 300)]
#: rejects `cents` is negative :: [-1, n(1, 50)], [-n(2, 900), 10]
#: command

def parcel_price(grams: int, sides: list, zone: int) -> int:
    """Return a parcel's price: the base postage for its billable weight, plus BULKY_CENTS if
    it is bulky. The surcharge is doubled from zone 3 on."""
    price = base_postage(billable_grams(grams, sides), zone)  #: logic billable_grams(grams, sides) → grams | weight_steps(billable_grams(grams, sides))
    if is_bulky(sides):
        price += BULKY_CENTS * (2 if zone >= 3 else 1)  #: boundary >= 3 → > 3 | >= 2  #: logic += → =
    return price
#: names price_of_parcel single_price
#: cases [n(1, 900), [n(20, 50), n(141, 160), 9], 3], [n(1, 900), [n(141, 160), 8, n(9, 30)], 2], [n(900, 5000), ints(3, 2, 9), n(1, 5)], [n(1, 90), [30, LONGEST_SIDE, n(9, 25)], 4]

#: module packing boxing cartons :: Sharing goods out among boxes.

def fill_boxes(weights: list, capacity: int) -> list:
    """Pack the weights, heaviest first, each into the first box in which it fits, or else
    into a new box. A box holds up to and including `capacity`. Return the boxes in the
    order in which they were opened, each as a list of weights in packing order."""
    boxes = []
    for weight in sorted(weights, reverse=True):  #: logic sorted(weights, reverse=True) → sorted(weights) | weights
        for box in boxes:  #: logic boxes → boxes[-1:] | reversed(boxes)
            if sum(box) + weight <= capacity:  #: boundary <= → < | <= 1 +
                box.append(weight)
                break
        else:
            boxes.append([weight])
    return boxes
#: names pack_boxes first_fit
#: cases [[(a := n(100, 300)), 1000 - a, n(601, 650)], 1000], [[(a := n(100, 400)), 901 - a], 900], [ints(7, 100, 700), 1000], [[], n(1, 50)], [[(a := n(5, 90))], a]
#: rejects any item of `weights` is greater than `capacity` :: [[5, (a := n(10, 90)) + 1], a], [[n(200, 900), 3], 100]

def split_evenly(total: int, parts: int) -> list:
    """Split `total` into `parts` whole shares that differ by at most 1, larger shares first."""
    share, extra = divmod(total, parts)
    return [share + 1 if i < extra else share for i in range(parts)]  #: boundary i < extra → i <= extra | i < extra - 1  #: logic i < extra → i >= parts - extra
#: names even_shares share_out
#: cases [n(2, 90) * 4 + n(1, 3), 4], [n(2, 90) * 3, 3], [n(1, 4), 5], [n(1, 90), 1], [0, 2]
#: rejects `parts` is zero or negative :: [n(1, 90), 0], [n(1, 90), -n(1, 5)]
#: rejects `total` is negative :: [-1, n(1, 5)], [-n(2, 90), 3]

#: module orders checkout billing :: What a whole order costs, in cents.

def order_total(parcels: list, zone: int) -> int:
    """Return the order total for parcels given as [grams, sides]: the sum of their prices.
    With BULK_COUNT parcels or more, BULK_PERCENT percent comes off that sum; the rest is
    rounded to the nearest cent, half a cent upwards."""
    total = sum(parcel_price(grams, sides, zone) for grams, sides in parcels)
    if len(parcels) >= BULK_COUNT:  #: boundary >= → > | + 1 >=
        return less_percent(total, BULK_PERCENT)  #: logic less_percent(total, BULK_PERCENT) → total - less_percent(total, BULK_PERCENT) | less_percent(total, 100 - BULK_PERCENT)
    return total
#: names total_due order_price
#: cases *[[[[n(1, 3000), ints(3, 5, 30)] for _ in range(count)], n(1, 5)] for count in (BULK_COUNT, BULK_COUNT - 1, 1)], [[], 1], [[[n(1, 900), [9, 150, 7]]], LAST_ZONE]
#: rejects `zone` is below 1 or above LAST_ZONE :: [[], 0], [[], LAST_ZONE + 1], [[[n(1, 900), [1, 2, 3]]], 12]

def shared_postage(weights: list, capacity: int, zone: int, payers: int) -> list:
    """Pack the weights into boxes, add up the base postage for each box's total weight, and
    return that sum split evenly among the payers."""
    boxes = fill_boxes(weights, capacity)
    total = sum(base_postage(sum(box), zone) for box in boxes)  #: logic sum(box), → max(box), | capacity,  #: boundary in boxes → in boxes[1:] | in boxes[:-1]
    return split_evenly(total, payers)
#: names postage_shares group_postage
#: cases [ints(6, 300, 1400), 2500, n(1, 4), n(2, 5)], [[n(700, 900), n(700, 900)], 4000, 2, 3], [[], 1, 1, 2], [[n(1, 900)], 900, 1, 1]
#: rejects `capacity` is zero or negative :: [[], 0, 1, n(1, 4)], [[], -n(1, 90), 2, 2]
