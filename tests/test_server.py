"""The server's guards and limits, over plain HTTP on loopback."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from helpers import wait_for

from longodds import Refusal
from longodds.ui.web.pool import MAX_JOBS
from longodds.ui.web.tasks import Tasks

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
    assert "no count" in last_event(site, "odds", {"game": "clock", "deck": path})["error"]
    assert (
        last_event(site, "replay", {"game": "clock", "file": path, "seed": 1})["result"]["deal"]
        == "Deal 0 of seed 1"
    )


@pytest.mark.parametrize(
    "task, body, cause",
    [
        ("odds", {"game": "clock", "packs": 999}, "limit is 4,000"),
        ("odds", {"game": ["clock"], "options": 3}, "no such game"),
        ("simulate", {"game": "clock", "games": "1e14"}, "limit"),
        ("streak", {"played": 3, "chance": "NaN"}, "between 0 and 1"),
        ("memory", {"turned": "0,0", "seed": 1}, "no face-down card"),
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
    tasks, table = Tasks([]), {"game": "red-black", "ranks": 1, "seed": 1}
    with pytest.raises(Refusal):
        tasks.run("advice", table | {"cards": "AH AS"})
    assert tasks.run("advice", table)["choice"] == 0
