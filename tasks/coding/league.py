"""The bookkeeping of a sports league."""

WIN_POINTS = n(3, 9)  #: the points for a win
ROUT_MARGIN = n(3, 7)  #: the winning margin from which a match is a rout
FORM_GAMES = n(3, 6)  #: the number of matches that count towards form
CARD_LIMIT = n(3, 8)  #: the number of yellow cards that bring a ban
RED_BAN = n(2, 6)  #: the length in matches of the ban for a red card
PRIZE_STEP = n(4, 30) * 50  #: the prize money for each lower place
MOST_GOALS = n(30, 99)

#: module scoring results rulebook :: The rules for one match.

def is_rout(scored: int, conceded: int) -> bool:
    """Return whether a team won by a rout: by a margin of ROUT_MARGIN goals or more."""
    return scored - conceded >= ROUT_MARGIN  #: boundary >= → > | + 1 >=  #: logic scored - conceded → conceded - scored | scored
#: names is_big_win won_by_far
#: cases [(a := n(0, 9)) + ROUT_MARGIN, a], [(a := n(1, 9)) + ROUT_MARGIN - 1, a], [n(0, 2), n(10, 15)], [MOST_GOALS, 0], [0, 0]
#: rejects `scored` is below 0 or above MOST_GOALS :: [-1, n(0, 5)], [MOST_GOALS + 1, n(0, 5)]
#: rejects `conceded` is negative :: [n(0, 5), -1], [n(0, 5), -n(2, 9)]

def goal_difference(games: list) -> int:
    """Return goals scored less goals conceded, over games given as [scored, conceded]."""
    return sum(game[0] - game[1] for game in games)  #: logic game[0] - game[1] → game[1] - game[0] | abs(game[0] - game[1])  #: boundary in games → in games[1:] | in games[:-1]
#: names net_goals goal_balance
#: cases [[[n(4, 9), n(0, 3)], [0, n(1, 3)]]], [[[n(0, 2), n(3, 9)]]], [[ints(2, 0, 6) for _ in range(4)]], [[]]
#: rejects any item of `games` does not have exactly 2 items :: [[[1, 0], ints(3, 0, 5)]], [[[n(0, 5)]]]

def ban_length(yellows: int, reds: int) -> int:
    """Return the matches banned: one for every full CARD_LIMIT yellow cards, RED_BAN for each red."""
    return yellows // CARD_LIMIT + reds * RED_BAN  #: boundary yellows // → (yellows + 1) // | max(0, yellows - 1) //  #: logic // → %
#: names matches_banned suspension_length
#: cases [CARD_LIMIT * n(1, 6), n(1, 3)], [CARD_LIMIT * n(1, 6) - 1, 0], [n(9, 40), n(1, 3)], [0, 0]
#: rejects `yellows` is negative :: [-1, n(0, 3)], [-n(2, 9), 1]
#: rejects `reds` is negative :: [n(0, 9), -1], [2, -n(2, 9)]
#: command

#: module teams season tallies :: One team's season; a game is [scored, conceded], oldest first.

def match_points(scored: int, conceded: int) -> int:
    """Return the points for a match: WIN_POINTS for a win and 1 more for a rout, 1 for a draw, else 0."""
    if scored > conceded:  #: boundary > → >= | - 1 >
        return WIN_POINTS + is_rout(scored, conceded)  #: logic (scored, conceded) → (conceded, scored)
    return 1 if scored == conceded else 0  #: logic 1 if → 0 if
#: names points_earned points_for_game
#: cases [(a := n(0, 9)) + 1, a], [(a := n(0, 9)), a], [(a := n(0, 5)) + ROUT_MARGIN, a], [n(0, 2), n(10, 14)], [n(13, 20), n(1, 4)], [0, 0]
#: rejects `conceded` is negative :: [n(0, 5), -1], [-3, -n(2, 3)]
#: command

def recent_form(games: list) -> int:
    """Return the points from the last FORM_GAMES games, or from all if there are fewer."""
    return sum(match_points(*game) for game in games[-FORM_GAMES:])  #: boundary -FORM_GAMES: → -FORM_GAMES:-1 | -FORM_GAMES - 1 :  #: logic *game → *sorted(game)
#: names form_points latest_points
#: cases [[[n(3, 9), n(0, 2)] for _ in range(7)]], [[ints(2, 0, 4) for _ in range(8)]], [[[n(1, 9), 0]]], [[]]

def unbeaten_run(games: list) -> int:
    """Return the length of the longest run of consecutive games without a loss."""
    best = run = 0
    for scored, conceded in games:
        run = run + 1 if scored >= conceded else 0  #: boundary >= → > | + 1 >=  #: logic else 0 → else run
        best = max(best, run)  #: logic max(best, run) → run
    return best
#: names longest_streak best_run
#: cases [[[n(2, 6), 1], [(a := n(0, 4)), a], [a, a + 1], [n(1, 5), 0]]], [[[0, n(1, 5)]]], [[ints(2, 0, 3) for _ in range(8)]], [[]]
#: rejects any item of `games` holds a negative number :: [[[1, 0], [n(0, 5), -1]]], [[[-n(1, 5), 2]]]

def games_of(team: str, matches: list) -> list:
    """Return the team's games, in order, from matches [home, away, home goals, away goals]."""
    games = []
    for home, away, home_goals, away_goals in matches:  #: boundary in matches → in matches[1:] | in matches[:-1]
        if team == home:
            games.append([home_goals, away_goals])
        elif team == away:
            games.append([away_goals, home_goals])  #: logic away_goals, home_goals → home_goals, away_goals
    return games
#: names team_games games_played
#: cases ["Ash", [["Ash", "Elm", *ints(2, 0, 5)], ["Elm", "Oak", 1, 1], ["Oak", "Ash", n(0, 2), n(3, 6)]]], ["Yew", [["Ash", "Elm", *ints(2, 0, 5)]]], ["Elm", []]
#: rejects `team` is empty or only whitespace :: ["", []], [" " * n(1, 3), []], ["\t", [["Ash", "Elm", 1, 0]]]

#: module ranking places ladder :: Places and prizes.

def shared_places(keys: list) -> list:
    """Return each key's place: 1 for the highest. Equal keys share a place, and the places
    that they use up are skipped, as in 1, 2, 2, 4."""
    return [1 + sum(other > key for other in keys) for key in keys]  #: boundary other > key → other >= key  #: boundary 1 + sum → sum  #: logic other > key → other < key
#: names rank_keys to_places
#: cases [mixed([(a := n(10, 20)), a, n(21, 30), n(0, 9)])], [ints(6, 0, 4)], [[n(0, 9)]], [[]]

def prize_money(place: int, teams: int) -> int:
    """Return the prize: PRIZE_STEP for each of the places 1 to `teams` that is lower in the
    table than `place`. The first three places get double."""
    prize = max(0, teams - place) * PRIZE_STEP  #: boundary teams - place → teams - place + 1 | teams - place - 1
    return prize * 2 if place <= 3 else prize  #: boundary <= 3 → < 3 | <= 4  #: logic * 2 → + 2
#: names prize_for payout_for
#: cases [3, n(5, 20)], [4, n(6, 20)], [1, n(2, 20)], [(a := n(5, 12)), a], [2, n(8, 20)]
#: rejects `place` is zero or negative :: [0, n(2, 20)], [-n(1, 5), 9]
#: command

#: module standings tables overview :: The league as a whole.

def league_table(matches: list) -> list:
    """Return [place, team, points] for each team in matches [home, away, home goals, away
    goals]. Places go by points, then by goal difference, and are shared where both are equal.
    Rows are in order of place, then of name."""
    names = sorted({name for match in matches for name in match[:2]})  #: boundary match[:2] → match[:1] | match[1:2]
    keys = []
    for name in names:
        games = games_of(name, matches)
        points = sum(match_points(*game) for game in games)
        keys.append([points, goal_difference(games)])  #: logic goal_difference(games) → -goal_difference(games) | len(games)
    places = shared_places(keys)
    return sorted([place, name, key[0]] for place, name, key in zip(places, names, keys))
#: names build_table current_table
#: cases [[["Oak", "Elm", (a := n(0, 5)) + 2, a], ["Yew", "Ash", a, a + 1]]], [[["Oak", "Ash", (a := n(0, 9)), a]]], [[[*mixed(["Ash", "Elm", "Oak", "Yew"])[:2], *ints(2, 0, 7)] for _ in range(6)]], [[]]
#: rejects a team in `matches` plays against itself :: [[["Ash", "Ash", *ints(2, 0, 5)]]], [[["Ash", "Elm", 1, 0], ["Oak", "Oak", n(0, 5), 2]]]

def team_report(team: str, matches: list) -> dict:
    """For a team that has played, return its recent "form", its longest "unbeaten" run, and
    the "prize" for its place among the teams of the league table."""
    table = league_table(matches)
    place = next(row[0] for row in table if row[1] == team)  #: logic row[0] → row[2] + 1
    games = games_of(team, matches)
    prize = prize_money(place, len(table))  #: logic len(table) → len(matches)  #: boundary len(table) → len(table) - 1
    return {"form": recent_form(games), "unbeaten": unbeaten_run(games), "prize": prize}
#: names club_summary season_report
#: cases ["Ash", [["Ash", "Elm", n(3, 9), n(0, 2)], ["Oak", "Ash", 1, 1]]], ["Elm", [[*mixed(["Elm", pick("Ash", "Oak", "Yew")]), *ints(2, 0, 5)] for _ in range(7)]]
#: rejects `matches` is empty :: ["Ash", []], [letters(3), []]
