// Builds the control that says who makes a game's choices.

import { read } from "./address.js";
import { field } from "./dom.js";

const NAMES = { "": "best that can be had", first: "first choice", random: "random", best: "best play", learned: "learned", lookahead: "lookahead", open: "open: deal known" };

export function playerField(game, players, chosen = read("player")) {
  const offered = players.filter((value) => !(game.has_policy && value === "best"));
  const label = (value) => (game.has_policy && value === "first" ? "simple policy" : NAMES[value]);
  const words = offered.map((value) => ({ value, label: label(value) }));
  return game.playable && words.length > 1 && field("player", "play", chosen ?? offered[0], { words });
}
