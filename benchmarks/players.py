"""The strength and cost of the players: python benchmarks/players.py [KLONDIKE_DEALS [EFFORT]]"""

import sys
from pathlib import Path

from common import report, seconds

import longodds
from longodds.api.games import find_game
from longodds.api.players import prepare_job
from longodds.api.question import read_question
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job
from longodds.model.deck import Deck, table_of
from longodds.model.observations import Pick
from longodds.model.players import PlayerKind
from longodds.reference.referee import Referee

DRAFTS = Path(__file__).parents[1] / "tests/data/drafts"
QUESTIONS = DRAFTS.with_name("questions")


@longodds.game(low_is_better=True)
def pig(deck, player):
    score = turns = 0
    while score < 100:
        turns, pot = turns + 1, 0
        while (die := deck.roll(6)) != 1:
            pot += die
            if score + pot >= 100 or player.choose(["roll", "hold"], view=(score, pot)) == "hold":
                score += pot
                break
    return turns


def timed(game, games, **arguments):
    """The result, and the seconds that a game takes one core."""
    longodds.simulate(game, games=1, **arguments)
    found = []
    run = {"games": games, "seed": 1, "threads": 1, **arguments}
    return found, seconds(lambda: found.append(longodds.simulate(game, **run))) / games


def chance(result):
    won = result.probability
    return f"{won.value:.1%} ({won.low:.1%} to {won.high:.1%}) of {result.games:,}"


def loss(game, games):
    """What each pick gives up against best play, which is far less noisy than the score itself."""
    setup = find_game(game).setup()
    best, referee = longodds.exact(game, seconds=600), Referee(setup)
    seat, lost = Job(Question.of(setup, PlayerKind.LOOKAHEAD, effort=6000)).seat, 0
    for deal in range(games):
        deck = Deck(setup.pack, 1, deal)
        observations = table_of(deck).observations = []
        referee.play(deck, seat(deck, 1, deal), f"deal {deal}")
        follower, picks = best.strategy.follower(), sum(type(one) is Pick for one in observations)
        for observation in observations:
            if not picks:
                break
            if type(observation) is Pick:
                lost += max(follower.means()) - follower.means()[observation.choice]
                picks -= 1
            follower.follow(observation)
    return f"loses {float(lost / games):.4f} a game, of a best mean of {float(best.mean):.4f}"


def learning(game, games, rival=None, **deck):
    """The learned table's mean, and its speed beside that of a policy on the same deals."""
    jobs, question = [], Question.of(find_game(game).setup(**deck), PlayerKind.LEARNED)
    learnt = seconds(lambda: jobs.append(prepare_job(question)))
    if rival:
        jobs.append(Job(read_question(find_game(game).setup(**deck), player=rival).question))
    means, times = [], []
    for job in jobs:
        play, tallies = job.runner().play, []
        times.append(seconds(lambda play=play, tallies=tallies: tallies.append(play(1, 0, games))))
        means.append(job.result(1, tallies[0], "games").mean)
    text = f"{means[0].value:.5f} +- {means[0].high - means[0].value:.5f} after {learnt:.0f} s"
    if rival:
        text += f"; {rival} has {means[1].value:.5f}, in {times[1] / times[0]:.2f}x the time"
    report(f"{getattr(game, '__name__', game).rpartition('/')[2]}, learned", text)


def main(deals=1000, effort=6000):
    learning(f"{QUESTIONS}/blackjack.py", 50_000_000, "basic")
    learning(f"{QUESTIONS}/three_card.py", 50_000_000, "q64")
    learning(f"{QUESTIONS}/goldfish.py", 2_000_000, "one_to_five")
    learning(pig, 5_000_000)
    learning("red-black", 1_000_000, packs=8)
    (result,), _ = timed(f"{QUESTIONS}/crypt.py", 500, player="lookahead")
    report("crypt.py, lookahead", chance(result))
    builder = find_game(f"{QUESTIONS}/puzzles.py:builder").setup()
    job = Job(Question.of(builder, PlayerKind.LOOKAHEAD, effort=6000))
    report("builder, by trials alone", job.result(1, job.runner().play(1, 0, 3000), "games").mean)
    for game, games in ("golf", 3000), ("black-hole", 500):
        (result,), each = timed(game, games, player="lookahead")
        plain = timed(game, 2_000_000, player="first")[1]
        report(f"{game}, lookahead", f"{chance(result)}, costing {each / plain:,.0f} plain games")
    for game in ("red-black", f"{DRAFTS}/ordinary.py:temple", f"{DRAFTS}/table.py:blackjack"):
        report(f"{game.rpartition(':')[2]}, by trials alone", loss(game, 3000))
    each = timed("klondike", 30, player="lookahead", effort=effort)[1]
    result = longodds.simulate("klondike", player="lookahead", effort=effort, games=deals, seed=1)
    report(f"klondike, effort {effort:,}", f"{chance(result)}, {each:.2f} s a game on one core")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
