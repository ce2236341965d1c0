"""The server answers the page's requests within its guards and limits, over HTTP on loopback."""

import asyncio
import json
import mimetypes
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import define, has_ended, wait_for, workers_among

import longodds
from longodds import BadInput
from longodds.catalogue import built_in
from longodds.model.deck import Deck
from longodds.model.games import as_game
from longodds.reference.referee import Referee
from longodds.results.numbers import rounded
from longodds.ui.web import answers, served_games, server
from longodds.ui.web.faults import FieldError, for_page
from longodds.ui.web.hosts import Hosts
from longodds.ui.web.jobs import MAX_JOBS, Jobs
from longodds.ui.web.tasks import perform

LONG = {"game": "war", "games": "1e10", "seed": 1}


def send(site, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(site.url).netloc, timeout=60)
    text = body if isinstance(body, str | None) else json.dumps(body)
    connection.request(
        "POST" if body else "GET", path, text, {"content-type": "application/json"} | headers
    )
    response = connection.getresponse()
    response.connection = connection
    return response


def last_event(site, task, body):
    return json.loads(send(site, f"/api/{task}", body).read().splitlines()[-1])


def jobs(site):
    return json.load(send(site, "/api/status"))["jobs"]


@pytest.mark.parametrize(
    "path, body, headers, status",
    [
        ("/", None, {}, 200),
        ("/", None, {"host": "example.org"}, 403),
        ("/api/odds", {"game": "clock"}, {"origin": "http://example.org"}, 403),
        ("/api/odds", {"game": "clock"}, {"origin": "http://127.0.0.1:1"}, 403),
        ("/api/odds", {"game": "clock"}, {"content-type": "text/plain"}, 415),
        ("/api/odds", "[1]", {}, 400),
        ("/api/odds", {"cards": "AS " * 30_000}, {}, 413),
        ("/api/run", {"game": "clock"}, {}, 404),
        ("/../server.py", None, {}, 404),
    ],
)
def test_guards(site, path, body, headers, status):
    assert site.url.startswith("http://127.0.0.1:")
    assert send(site, path, body, **headers).status == status


def test_no_path_from_the_browser_is_opened(site):
    path = str(site.rules)
    assert "no such game" in last_event(site, "odds", {"game": path})["error"]
    policy = {"game": "golf", "games": 5, "player": f"{path}:anything"}
    assert "player must be one of" in last_event(site, "simulate", policy)["error"]
    for over, values in (("deck", f"{path},{path}"), ("player", f"first,{path}:higher")):
        varied = {"game": "golf", "over": over, "values": values}
        assert re.search("whole list|must be one of", last_event(site, "compare", varied)["error"])
    assert "no count" in last_event(site, "odds", {"game": "clock", "deck": path})["error"]
    assert (
        last_event(site, "replay", {"game": "clock", "file": path, "seed": 1})["result"]["deal"]
        == "Deal 0 of seed 1"
    )


def test_klondike_is_played_to_the_end_by_its_policy(site):
    played, replayed = (
        last_event(site, task, {"game": "klondike", "seed": 1, "deal": 0})["result"]
        for task in ("play", "replay")
    )
    assert played["steps"] == replayed["steps"]


def test_a_player_is_sent_the_hole_card_only_once_it_is_turned(site):
    deal = {"game": "blackjack", "cards": "2C 8S 5C AC 9H 7D KD QD"}
    waiting = last_event(site, "play", deal)["result"]
    assert "AC" not in json.dumps(waiting)
    dealer = waiting["steps"][-1]["layout"]["dealer"]
    assert [(pile["cards"], pile["under"]) for pile in dealer] == [(["5C"], 0), ([], 1)]
    assert "turn up AC" in json.dumps(last_event(site, "play", deal | {"choices": "0"}))
    assert "5C and a face-down card" in json.dumps(last_event(site, "replay", deal))


@pytest.mark.parametrize(
    "task, body, cause",
    [
        ("odds", {"game": "clock", "packs": 999}, "limit is 4,000"),
        ("odds", {"game": ["clock"], "options": 3}, "no such game"),
        ("simulate", {"game": "clock", "games": "1e14"}, "limit"),
        ("streak", {"played": 3, "chance": "NaN"}, "between 0 and 1"),
        ("table", {"game": "memory", "turned": "0,0", "seed": 1}, "no face-down card"),
        ("table", {"game": "memory", "options": {"pairs": 53}, "seed": 1}, "limit of 52"),
        ("table", {"game": "clock", "seed": 1}, "not played by turning cards"),
        ("cube", {"cards": 30}, "limit of 7"),
    ],
)
def test_refusals_name_the_cause(site, task, body, cause):
    assert cause in last_event(site, task, body)["error"]


def test_long_jobs_are_limited_block_nothing_and_end_with_their_connection(site):
    running = [send(site, "/api/simulate", LONG)]
    running[0].readline()
    assert last_event(site, "odds", {"game": "clock"})["result"]["fraction"] == ["1", "13"]
    running += [send(site, "/api/simulate", LONG) for _ in range(MAX_JOBS - 1)]
    wait_for(lambda: jobs(site) == MAX_JOBS)
    assert send(site, "/api/simulate", LONG).status == 429
    for response in running:
        response.close()
        response.connection.close()
    wait_for(lambda: jobs(site) == 0)


def test_a_busy_port_is_refused(site, cli):
    run = cli("serve", "--port", urlsplit(site.url).port)
    assert (run.status, "cannot listen" in run.err) == (2, True)


def test_a_short_typed_deck_does_not_spoil_later_advice():
    table = {"game": "red-black", "ranks": 1, "seed": 1}
    assert perform("advice", table | {"cards": "AH AS"}, [])["means"][0] == "mean gain 0.5"
    assert perform("advice", table | {"cards": "AC AS"}, [])["choice"] == 1
    assert perform("advice", table, [])["means"][0] == "mean gain 0.6667"


def test_a_short_deck_that_cannot_be_counted_gets_lookahead():
    cards = "AC 2D 3H AH 5C 6D 7H 8S 9C TD JH QS KC 4D 5H 6S"
    hint = perform("advice", {"game": "accordion", "cards": cards}, [])
    assert not hint["exact"] and hint["choice"] in (0, 1)


def test_one_hand_of_blackjack_is_counted_though_the_game_is_too_large():
    hint = perform("advice", {"game": "blackjack", "seed": 1, "deal": 6}, [])
    seen = longodds.replay("blackjack", seed=1, deal=6).cards[:3]
    means = longodds.exact("blackjack", after=seen).advice.means
    assert hint["means"] == [f"mean gain {rounded(mean)}" for mean in means]


@pytest.mark.slow
@pytest.mark.parametrize(
    "game, table",
    [("freecell", {"ranks": 6}), ("klondike", {"ranks": 6, "options": {"columns": 4}})],
)
def test_hints_that_are_followed_win_and_the_game_stays_winnable(game, table):
    asked, picks = {"game": game, "seed": 1, "deal": 2, "by_hand": True} | table, []
    while (played := perform("play", asked, []))["offered"]:
        assert perform("winnable", asked, [])["verdict"] == "won"
        picks.append(perform("advice", asked, [])["choice"])
        asked["choices"] = ",".join(map(str, picks))
    assert played["ending"].startswith("Won")


@pytest.mark.slow
def test_winnable_is_true_of_each_position_of_a_small_game():
    table = {"game": "golf", "ranks": 3, "options": {"columns": 2, "depth": 3}, "seed": 1}
    verdicts = []

    def can_win(asked):
        game = perform("play", asked, [])
        lines = (f"{asked['choices']} {pick}" for pick in range(len(game["offered"])))
        wins = [can_win(asked | {"choices": line}) for line in lines] or [game["score"] == 0]
        verdicts.append(perform("winnable", asked, [])["verdict"])
        assert verdicts[-1] == ("won" if any(wins) else "lost")
        return any(wins)

    for deal in range(4):
        can_win(table | {"deal": deal, "choices": ""})
    assert set(verdicts) == {"won", "lost"}


def moves_of(source, **asked):
    game = as_game(define(source))
    return perform("play", {"game": "my.rule"} | asked, [game])["moves"]


def test_of_two_equal_cards_only_the_one_on_offer_can_be_clicked():
    moves = moves_of(
        """
        def rule(deck, player):
            piles = [deck.deal(2), deck.deal(2)]
            card, to = player.choose([(piles[0][-1], "home"), (piles[0][-1], 1)])
            piles[0].pop()
            if to != "home":
                piles[to].append(card)
            return 0
        """,
        packs=2,
        cards="AC 2C 2C 3C",
    )
    assert [move["label"] for move in moves] == [
        "Discard 2C from pile 1",
        "Move 2C from pile 1 to pile 2",
    ]
    assert moves[1]["start"] == ["2C@piles#0", "piles#1"]


@pytest.mark.parametrize(
    "places, lay, last",
    [
        ("[[None] * 2 for _ in range(2)]", "places[pick // 2][pick % 2] = card", "places#3"),
        ("[[] for _ in range(4)]", "places[pick].append(card)", "places#3"),
    ],
)
def test_empty_places_are_there_to_click_from_the_first_turn(places, lay, last):
    source = f"""
    def rule(deck, player):
        places, card = {places}, deck.draw()
        pick = player.choose(4)
        {lay}
        return 0
    """
    assert last in moves_of(source, seed=1)[-1]["start"]


@pytest.mark.parametrize("draw", ["card = deck.draw(face_down=True)", "card = None"])
def test_trying_an_option_gives_away_no_unseen_card(draw):
    source = f"""
    def rule(deck, player):
        stake, kept, lost = deck.deal(1), [], []
        {draw}
        guess = player.choose(2)
        card = card or deck.draw()
        (kept if card.red == guess else lost).append(stake.pop())
        return len(kept)
    """
    offers = [moves_of(source, cards=cards) for cards in ("AC 2H 3S", "AC 3S 2H")]
    assert offers[0] == offers[1]
    assert "kept" not in str(offers[0])


def test_names_with_no_win_get_the_first_choice_and_a_hint_that_seeks_a_win():
    rule = define("""
    def rule(deck, player):
        return "win" if 1 + player.choose(2) >= deck.roll(3) else "lose"
    """)
    asked, games = {"game": "my.rule", "seed": 1}, [as_game(rule)]
    assert perform("odds", asked, games)["headline"]["label"] == "chance of lose"
    assert perform("advice", asked, games)["means"] == ["wins 33.3%", "wins 66.7%"]


@pytest.mark.parametrize(
    "text, shown",
    [
        ("/home/a b/rules.py, line 3: 1/2 is odd", "rules.py, line 3: 1/2 is odd"),
        ("C:\\games\\rules.py, line 3: no", "rules.py, line 3: no"),
        ("Neither won nor lost. --max-steps sets the limit.", "Neither won nor lost."),
        (
            "past 60 s (--seconds) at last. It fits: --ranks 4",
            "past 60 s at last. It fits: ranks 4",
        ),
        ("the first choice; --player may also be random", "the first choice."),
        ("/a/rules.py, line 3: give --ranks. It is odd.", "rules.py, line 3: It is odd."),
        (f"{longodds.__path__[0]}/catalogue/golf.py, line 9: too few", "too few"),
    ],
)
def test_the_page_shows_no_folder_or_flag(text, shown):
    assert for_page(text) == shown


def test_a_player_of_a_built_in_game_gets_no_advice_for_its_author():
    line = f"{longodds.__path__[0]}/catalogue/golf.py, line 9"
    remark = f"It is too large. {line}: best play weighs much. Keep less in it."
    assert for_page(remark, is_built_in=True) == "It is too large."


def test_a_file_that_runs_on_is_stopped_at_its_line(write, monkeypatch):
    monkeypatch.setattr(served_games, "LOADING_SECONDS", 0.05)
    file = write("import time\nwhile True: time.sleep(0.01)\ndef rule(deck): return 1")
    (fault,) = perform("games", {}, [str(file)])["faults"]
    assert re.match(r"rules\.py, line 2: .*still running", fault)


def test_a_field_is_not_guessed_from_the_words_of_an_error():
    rule = define("""
    def rule(deck, *, cards=1):
        return {}["cards and games"]
    """)
    asked = {"game": "my.rule", "seed": 1, "games": 5, "options": {"cards": 2}}
    with pytest.raises(longodds.RuleError):
        perform("simulate", asked, [as_game(rule)])
    with pytest.raises(FieldError) as caught:
        perform("simulate", asked | {"options": {"cards": "games"}}, [as_game(rule)])
    assert caught.value.field == "o.cards"


@pytest.mark.parametrize("game", ["klondike", "canfield"])
def test_by_hand_a_game_ends_only_once_no_card_can_move(game):
    class Turner(longodds.Player):
        has_had_a_move = False

        def _pick(self, choices):
            self.has_had_a_move |= choices > 1
            return self._table.offered[0].index("Turn the stock")

    found = built_in(game)
    setup = found.setup({**found.variants.by_hand, "columns": 1, "draw": 13})
    referee, endings = Referee(setup, 2000), set()
    for deal in range(40):
        outcome = referee.play(Deck(setup.pack, 1, deal), player := Turner(), "a deal")
        endings.add((outcome is None, player.has_had_a_move))
    assert endings == {(True, True), (False, False)}


def test_a_score_or_higher_includes_the_scores_that_are_not_listed():
    rule = define("""
    def rule(deck):
        rolls = 1
        while deck.roll(100) < 100:
            rolls += 1
        return rolls
    """)
    event = perform("odds", {"game": "my.rule", "seed": 1}, [as_game(rule)])["events"][0]
    least = int(re.fullmatch(r"score: ([\d,]+) or higher", event["label"])[1].replace(",", ""))
    assert float(event["chance"]) == pytest.approx(0.99 ** (least - 1))


def test_a_place_that_has_had_no_card_is_there_to_drop_one_on():
    rule = define("""
    def rule(deck, player):
        hand, cells, kept = deck.deal(2), [], []
        player.choose([cells, kept]).append(hand.pop())
        return len(cells)
    """)
    played = perform("play", {"game": "my.rule", "seed": 1}, [as_game(rule)])
    assert [move["then"] for move in played["moves"]] == [["cells#0"], ["kept#0"]]
    assert {"cells", "kept"} <= played["steps"][-1]["layout"].keys()


@pytest.mark.slow
def test_a_chart_is_learned_where_best_play_cannot_be_counted(monkeypatch):
    def refuse(*given, **named):
        raise longodds.Refusal("no exact answer")

    monkeypatch.setattr(answers, "exact", refuse)
    chart = perform("strategy", {"game": "red-black", "ranks": 1, "seed": 1}, [])["strategy"]
    assert chart["is_learned"] and chart["is_chart"]


def test_every_empty_cell_takes_the_card_that_the_rule_puts_in_the_first():
    source = """
    def rule(deck, player):
        columns, free_cells = [deck.deal(2), deck.deal(2)], [None] * 3
        free_cells[0] = columns[player.choose(2)].pop()
        return 0
    """
    assert moves_of(source, seed=1)[0]["then"] == [f"free_cells#{at}" for at in range(3)]


def test_a_comparison_does_not_call_lucky_pairs_moves():
    asked = {"game": "memory", "options": {"pairs": 3}, "over": "count", "values": "moves,lucky"}
    assert perform("compare", asked, [])["compared"] == "Mean moves or lucky pairs"


def serve(spawn, *words):
    process = spawn("serve", "--port", 0, *words)
    return SimpleNamespace(process=process, url=process.stdout.readline().split()[3])


def test_the_refusal_of_a_name_says_how_to_allow_it(site, spawn):
    headers = {"host": "cards.test:9000", "origin": "http://cards.test:9000"}
    advice = json.load(send(site, "/", **headers))["error"].split()[-2:]
    assert advice == ["--allow-host", "cards.test"]
    allowing = serve(spawn, *advice, "--allow-host", "other.test")
    assert send(allowing, "/api/games", {"any": 1}, **headers).status == 200
    assert send(allowing, "/", host="third.test").status == 403


@pytest.mark.parametrize(
    "listening_on, allowed, host, origin, is_answered",
    [
        ("127.0.0.1", (), "localhost:9000", "http://localhost:9000", True),
        ("0.0.0.0", (), "192.0.2.7:9000", "http://192.0.2.7:9000", True),
        ("0.0.0.0", (), "[2001:db8::1]:9000", None, True),
        ("127.0.0.1", (), "192.0.2.7:9000", None, False),
        ("0.0.0.0", (), "cards.test", None, False),
        ("0.0.0.0", (), "", None, False),
        ("0.0.0.0", "a.test, Cards.Test:80", "cards.test.:9000", None, True),
        ("0.0.0.0", ["https://cards.test/"], "cards.test", "https://cards.test", True),
        ("0.0.0.0", ["bücher.test"], "xn--bcher-kva.test", None, True),
        ("0.0.0.0", ["cards.test"], "cards.test.example.org", None, False),
        ("0.0.0.0", ["cards.test"], "cards.test:9000", "http://cards.test:9001", False),
        ("0.0.0.0", ["cards.test"], "cards.test", "null", False),
    ],
)
def test_names_and_mapped_ports(listening_on, allowed, host, origin, is_answered):
    assert (Hosts(listening_on, allowed).objection(host, origin) is None) == is_answered


def test_a_wildcard_is_no_name():
    with pytest.raises(BadInput, match="a whole name"):
        Hosts("0.0.0.0", "*")


def test_the_windows_registry_cannot_change_the_type_of_a_script():
    mimetypes.add_type("text/plain", ".js")
    server.make_app([], Hosts("127.0.0.1"))
    assert mimetypes.guess_type("app.js")[0] == "text/javascript"


def test_ctrl_c_that_wakes_no_wait_stops_the_server():
    """As on Windows, where Python hears Ctrl-C only once a wait has ended."""
    script = (
        "import _thread, signal, threading, longodds, longodds.ui.web.server\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "threading.Thread(target=lambda: (input(), _thread.interrupt_main())).start()\n"
        "longodds.serve(port=0)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-c", script], **pipes)
    try:
        assert jobs(SimpleNamespace(url=process.stdout.readline().split()[3])) == 0
        process.communicate("\n", timeout=60)
        assert process.returncode == 0
    finally:
        process.kill()


def test_a_killed_server_leaves_no_worker(spawn, write):
    running = serve(spawn, write("import time\ndef rule(deck):\n    time.sleep(600)"))
    last_event(running, "games", {"any": 1})
    response = send(running, "/api/replay", {"game": "rules.rule", "seed": 1})
    children = psutil.Process(running.process.pid).children()
    assert len(workers_among(children)) == 1
    running.process.send_signal(signal.SIGKILL)
    wait_for(lambda: all(map(has_ended, children)))
    response.close()


def test_a_worker_that_cannot_start_is_an_error_on_the_page(monkeypatch):
    async def events():
        return [json.loads(line) async for line in Jobs([]).events("games", {})]

    monkeypatch.setattr(sys, "executable", "/no/such/python")
    (event,) = asyncio.run(events())
    assert "cannot start a worker" in event["error"]


@pytest.mark.parametrize("game, games", [("tripeaks", None), ("war", 200_000)])
def test_the_gallery_asks_lookahead_for_no_set_number_of_games(game, games, monkeypatch):
    monkeypatch.setattr(answers, "odds", lambda game, games, seed: games)
    monkeypatch.setattr(answers.payloads, "headline", lambda asked: asked)
    assert perform("headline", {"game": game}, []) == games
