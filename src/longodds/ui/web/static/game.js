// Shows a game's page: its rules, its options, and a tab for each thing to do with it.

import { freshSeed, linkWith, read, write } from "./address.js";
import { compareView } from "./compare.js";
import { fill, html, withCode } from "./dom.js";
import { memoryView } from "./memory.js";
import { oddsView } from "./odds.js";
import { optionsPanel } from "./options.js";
import { playView } from "./play.js";
import { rareView } from "./rare.js";
import { replayView, solveView } from "./replay.js";
import { stage } from "./stage.js";
import { strategyView } from "./strategy.js";

const NOT_KEPT = Object.fromEntries(["games", "player", "effort", "over", "values", "over2", "values2", "target", "event", "value"].map((name) => [name, null]));
const IN_PROGRESS = ["play", "solve"]; // These views hold a game in `choices`. The others carry it in `played`.
const HANDS_OVER = ["play", "solve", "strategy"];

// Returns the game's views. Each is given the page, and returns a function to call on leaving it.
function viewsOf(game) {
  const views = {
    odds: oddsView,
    replay: replayView,
    play: game.playable ? playView : game.key === "memory" && memoryView,
    solve: game.playable && solveView,
    compare: compareView,
    rare: rareView,
    strategy: game.playable && !game.has_policy && strategyView,
  };
  return new Map(Object.entries(views).filter(([, view]) => view));
}

export function gamePage(main, game) {
  document.title = `${game.title} · longodds`;
  if (!read("seed")) write({ seed: freshSeed() });
  const views = viewsOf(game);
  const current = views.has(read("view")) ? read("view") : "odds";
  const options = optionsPanel(game, HANDS_OVER.includes(current), show);
  const page = { game, stage: stage(), body: html("div"), commit };
  let leave;

  function commit() {
    const { seed } = options.element.elements;
    seed.value ||= freshSeed();
    return options.commit();
  }

  function show() {
    commit();
    leave?.();
    leave = views.get(current)(page);
  }

  function tab(view) {
    function link() {
      const picks = read(IN_PROGRESS.includes(current) ? "choices" : "played");
      return linkWith({ ...NOT_KEPT, view, choices: null, played: null, [IN_PROGRESS.includes(view) ? "choices" : "played"]: picks });
    }
    const onclick = ({ target }) => void (commit(), (target.href = link()));
    return html("a", { href: link(), "aria-current": view === current && "page", onclick }, view[0].toUpperCase() + view.slice(1));
  }

  const top = html("div", { class: "top" }, html("h1", {}, game.title), html("nav", { class: "tabs", "aria-label": "Views" }, [...views.keys()].map(tab)));
  fill(main, top, page.stage, game.rules && html("p", { class: "lede" }, withCode(game.rules)), options.element, page.body);
  leave = views.get(current)(page);
}
