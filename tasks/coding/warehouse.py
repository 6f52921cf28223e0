"""The route planner of a warehouse robot."""

STEP_COST = n(2, 15)  #: the energy that one step takes without a load
LOAD_UNIT = n(4, 20)  #: the kilograms of load that add one unit of energy to a step
RESERVE_UNITS = n(5, 40)  #: the energy that must be left in reserve
CHARGE_RATE = n(3, 16)  #: the energy that a minute of charging adds
RADIO_RANGE = n(4, 18)  #: the range of the radio in steps
HEAVIEST = n(12, 30) * 10

#: module geometry cells coordinates :: Cells [row, column], counted from 0 at the top left.

def is_inside(cell: list, rows: int, columns: int) -> bool:
    """Return whether the cell lies on a floor of `rows` by `columns` cells."""
    return 0 <= cell[0] < rows and 0 <= cell[1] < columns  #: boundary < rows → <= rows  #: boundary 0 <= cell[1] → 0 < cell[1] | -1 <= cell[1]  #: logic < columns → < rows
#: names on_floor within_bounds
#: cases [[(a := n(2, 9)), 1], a, 12], [[n(0, 3), 0], 4, n(1, 9)], [[1, -1], n(2, 9), n(2, 9)], [[-1, 1], n(2, 9), 3], [[0, (a := n(5, 9))], 3, a + 1], [[0, (a := n(1, 9))], 1, a]
#: rejects `rows` is zero or negative :: [[0, 0], 0, n(1, 9)], [[1, 1], -n(1, 9), 4]
#: rejects `cell` does not have exactly 2 items :: [ints(3, 0, 3), 5, 5], [[n(0, 3)], 5, 5]

def block_distance(first: list, second: list) -> int:
    """Return the block distance: the rows plus the columns by which two cells lie apart."""
    return abs(first[0] - second[0]) + abs(first[1] - second[1])  #: logic abs(first[1] - second[1]) → first[1] - second[1]  #: logic ) + abs → ) * abs
#: names grid_distance steps_apart
#: cases [ints(2, 0, 4), ints(2, 7, 20)], [ints(2, 7, 20), ints(2, 0, 4)], [[3, n(0, 4)], [3, n(5, 9)]], [[2, 2], [2, 2]]
#: rejects `second` does not have exactly 2 items :: [[0, 0], ints(3, 0, 9)], [[1, 2], [n(0, 9)]]

#: module battery energy power :: The robot's energy.

def energy_needed(steps: int, load: int) -> int:
    """Return the energy for a drive: each step takes STEP_COST, plus 1 for every full LOAD_UNIT kg of load."""
    return steps * (STEP_COST + load // LOAD_UNIT)  #: boundary load // → (load + 1) // | max(0, load - 1) //  #: logic steps * → steps +
#: names drive_energy energy_for
#: cases [n(3, 30), LOAD_UNIT * n(1, 5)], [n(3, 30), LOAD_UNIT * n(1, 5) - 1], [n(1, 30), 0], [0, HEAVIEST], [n(31, 60), n(40, 100)]
#: rejects `load` is below 0 or above HEAVIEST :: [n(1, 9), -1], [n(1, 9), HEAVIEST + 1]
#: rejects `steps` is negative :: [-1, n(0, 50)], [-n(2, 9), 0]
#: command

def charging_minutes(target: int, level: int) -> int:
    """Return the whole minutes of charging, at CHARGE_RATE a minute, to get from `level` to at
    least `target`; 0 if it is there already."""
    return max(0, (target - level + CHARGE_RATE - 1) // CHARGE_RATE)  #: boundary - 1) → - 2) | + 1)  #: logic target - level → target + level
#: names minutes_to_charge time_at_dock
#: cases [(a := n(9, 50)) + CHARGE_RATE * n(1, 9), a], [(a := n(9, 50)) + CHARGE_RATE * n(1, 9) + 1, a], [n(1, 20), n(60, 90)], [n(100, 400), 0]
#: rejects `level` is negative :: [n(1, 90), -1], [n(1, 90), -n(2, 50)]
#: command

#: module floorplan aisles terrain :: Floor plans: lists of equally long strings; "#" is a shelf.

def has_signal(cell: list, masts: list) -> bool:
    """Return whether a mast is within a block distance of RADIO_RANGE, inclusive."""
    return any(block_distance(cell, mast) <= RADIO_RANGE for mast in masts)  #: boundary <= → < | - 1 <=  #: logic any( → all(
#: names in_radio_range is_covered
#: cases [[(a := n(0, 9)), 1], [[60, 60], [a + RADIO_RANGE - 2, 3]]], [[0, (a := n(0, 30))], [[1, a + RADIO_RANGE]]], [ints(2, 0, 1), [[1, 1]]], [ints(2, 0, 9), []]

def open_neighbours(plan: list, cell: list) -> list:
    """Return the cells above, below, left and right of `cell`, in that order, leaving out
    shelves and cells that are off the floor."""
    row, column = cell
    around = [[row - 1, column], [row + 1, column], [row, column - 1], [row, column + 1]]  #: logic [row, column - 1] → [row - 1, column - 1]
    inside = [near for near in around if is_inside(near, len(plan), len(plan[0]))]  #: boundary len(plan), → max(1, len(plan) - 1),  #: logic len(plan), len(plan[0]) → len(plan), len(plan)
    return [near for near in inside if plan[near[0]][near[1]] != "#"]
#: names free_neighbours next_cells
#: cases [["." * 6] * 3, [1, n(2, 4)]], [[letters(5, "..#") for _ in range(3)], [n(0, 2), n(0, 4)]], [["....", "." + letters(3, ".#")], [0, 0]], [["." * (a := n(3, 7))] * 2, [0, a - 1]], [["."], [0, 0]]
#: rejects the rows of `plan` differ in length :: [["...", "." * n(4, 6)], [0, 0]], [["....", "....", "." * n(1, 3)], [0, 0]]

def follow_moves(plan: list, start: list, moves: str) -> list:
    """Return the cell reached by the moves U, D, L and R (up, down, left, right). A move into a
    shelf or off the floor is skipped."""
    cell = start
    for move in moves:  #: boundary in moves → in moves[1:] | in moves[:-1]
        down, right = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}[move]
        target = [cell[0] + down, cell[1] + right]
        if target in open_neighbours(plan, cell):  #: logic (plan, cell) → (plan, start)
            cell = target
    return cell
#: names drive_robot end_position
#: cases [["." * 8] * 3, [0, 0], "D" + "R" * n(1, 6)], [["." * 7, ".#....."], [1, 0], "RLUU" + "R" * n(2, 6) + "D"], [["....", "..#.", "...."], [1, 1], letters(9, "UDLR")], [[".."], [0, 1], ""]
#: rejects `moves` holds a character other than U, D, L and R :: [[".."], [0, 0], "R" + letters(1, "XNS")], [[".."], [0, 0], letters(2, "udlr")]

#: module routes missions dispatch :: Whole journeys.

def shortest_route(plan: list, start: list, goal: list) -> int | None:
    """Return the fewest steps between open neighbours from `start` to `goal`, or None."""
    queue = [(start, 0)]  #: boundary 0) → 1)
    seen = [start]
    while queue:
        cell, steps = queue.pop(0)  #: logic pop(0) → pop()
        if cell == goal:
            return steps
        for near in open_neighbours(plan, cell):
            if near not in seen:
                seen.append(near)
                queue.append((near, steps + 1))
    return None
#: names fewest_steps route_length
#: cases [["." * (a := n(4, 9)), "." + "#" * (a - 2) + ".", "." * a], [0, 0], [2, 1]], [[".#...", ".#.#.", "...#."], [0, 0], [n(0, 2), 4]], [["..#.", "..#."], ints(2, 0, 1), [0, 3]], [["..."], [0, (a := n(0, 2))], [0, a]]
#: rejects `plan` is empty :: [[], (a := ints(2, 0, 5)), a], [[], [0, 0], [0, n(1, 5)]]

def stops_reached(plan: list, start: list, stops: list, level: int) -> int:
    """Stops are [cell, kg]. The robot drives to each in turn by the shortest route and picks
    the kg up on arrival; it starts empty with `level` energy. It gives up at the first stop that
    has no route or would leave it less than RESERVE_UNITS energy. Return the stops reached."""
    here, load = start, 0
    for done, (cell, kilograms) in enumerate(stops):  #: boundary enumerate(stops) → enumerate(stops, 1)
        steps = shortest_route(plan, here, cell)  #: logic here, → start,
        if steps is None:  #: boundary steps is None → not steps
            return done
        level -= energy_needed(steps, load)  #: logic (steps, load) → (steps, load + kilograms) | (steps, 0)
        if level < RESERVE_UNITS:  #: boundary < → <= | + 1 <
            return done
        here, load = cell, load + kilograms  #: logic load + kilograms → kilograms
    return len(stops)
#: names pickups_done stops_served
#: cases *[[["." * 9], [0, 0], [[[0, 0], LOAD_UNIT], [[0, (a := n(1, 7))], LOAD_UNIT], [[0, 8], n(20, 40)]], RESERVE_UNITS + 8 * STEP_COST + 16 - a - short] for short in (0, 1)], [[".#."], [0, 0], [[[0, 2], n(1, 9)]], 500], [["."], [0, 0], [], 0]
#: rejects `level` is negative :: [["."], [0, 0], [], -1], [[".."], [0, 0], [[[0, 1], 5]], -n(2, 50)]

def wait_before(steps: int, load: int, level: int) -> int:
    """Return the minutes of charging needed to drive `steps` with `load` and keep RESERVE_UNITS energy."""
    return charging_minutes(energy_needed(steps, load) + RESERVE_UNITS, level)  #: logic (steps, load) → (steps, 0)  #: boundary + RESERVE_UNITS → + RESERVE_UNITS + 1 | + RESERVE_UNITS - 1
#: names departure_delay minutes_until_ready
#: cases *[[(a := n(9, 30)), 0, a * STEP_COST + RESERVE_UNITS - short] for short in (0, 1)], [n(20, 40), n(40, 90), n(0, 30)], [n(41, 60), n(20, 39), 0]
#: command
