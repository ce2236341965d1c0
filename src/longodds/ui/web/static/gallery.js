// Shows a tile for each game, and fills in their odds.

import { ask } from "./api.js";
import { cardView } from "./cards.js";
import { fill, html, waiting, withCode } from "./dom.js";

const FOUNDERS = ["accordion", "frustration", "klondike-dead", "memory"];

function tile({ key, title, rules }) {
  const odds = html("div", { class: "odds" }, waiting("Working"));
  const link = html("a", { class: "tile", href: `?${new URLSearchParams({ game: key })}` }, html("h3", {}, title), odds, html("p", {}, withCode(rules)));
  return { key, link, odds };
}

// A browser may refuse its storage, and then the odds are just worked out again.
function kept(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {}
}

function keep(key, headline) {
  try {
    sessionStorage.setItem(key, JSON.stringify(headline));
  } catch {}
}

function showHeadline(odds, { big, label, how }) {
  fill(odds, html("strong", {}, big), html("span", {}, label), html("small", {}, how));
}

export async function galleryPage(main, games, faults) {
  const flip = tile({ key: "flip", title: "The blind flip", rules: "Cards lie face up or down, unseen. Flip one at a time so that, whatever the start, all are face down at some moment." });
  showHeadline(flip.odds, { big: "2ᴺ − 1", label: "flips for N cards", how: "exact" });
  const tiles = new Map(games.map((game) => [game, tile(game)]));
  const section = (title, chosen, ...more) =>
    chosen.length > 0 && html("section", {}, html("h2", {}, title), html("div", { class: "gallery" }, chosen.map((game) => tiles.get(game).link), more));
  fill(
    main,
    html(
      "div",
      { class: "hero" },
      html("div", {}, html("h1", {}, "What are the odds?"), html("p", { class: "lede" }, "Exact answers where they can be had, honest estimates where they cannot, and a game to replay for every score.")),
      html("div", { class: "fan", "aria-hidden": "true" }, ["7C", "QD", "TH", "AS"].map((name) => cardView(name))),
    ),
    faults.map((fault) => html("p", { class: "fault banner", role: "alert" }, fault)),
    section("Your games", games.filter((game) => game.own)),
    section("Five famous problems", games.filter((game) => FOUNDERS.includes(game.key)), flip.link),
    section("More games", games.filter((game) => !game.own && !FOUNDERS.includes(game.key))),
  );
  // The odds are asked for one at a time, to leave the machine free, and the slow ones come last.
  const slow = (game) => ["klondike", "blackjack"].includes(game.key);
  for (const [game, { odds }] of [...tiles].sort(([a], [b]) => slow(a) - slow(b))) {
    try {
      const headline = (!game.own && kept(game.key)) || (await ask("headline", { game: game.key }));
      if (!game.own) keep(game.key, headline);
      showHeadline(odds, headline);
    } catch (error) {
      fill(odds, html("small", { class: "fault" }, error.message));
    }
  }
}
