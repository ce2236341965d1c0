// A game's page: its rules, its options, and a tab for each thing to do with it.

import { freshSeed, linkWith, read, write } from "./address.js";
import { field, fill, html } from "./dom.js";
import { memoryView } from "./memory.js";
import { oddsView } from "./odds.js";
import { playView } from "./play.js";
import { replayView } from "./replay.js";

const NOT_KEPT = { choices: null, turned: null, games: null, player: null };

function optionsForm(game, changed) {
  const defaults = { ...Object.fromEntries(game.options.map(({ name, value }) => [`o.${name}`, value])), ...game.deck };
  const form = html(
    "form",
    {
      class: "controls panel",
      "aria-label": "Options",
      onsubmit(event) {
        event.preventDefault();
        const values = [...new FormData(form)].map(([name, value]) => [name, value === String(defaults[name]) ? null : value]);
        write({ ...Object.fromEntries(values), choices: null, turned: null });
        changed();
      },
      onchange: (event) => event.target.matches("select") && form.requestSubmit(),
    },
    game.options.map(({ name, value, words }) => field(`o.${name}`, name.replaceAll("_", " "), read(`o.${name}`) ?? value, { words })),
    Object.entries(game.deck).map(([name, value]) => field(name, name, read(name) ?? value, { long: name === "deck" })),
    field("seed", "seed", read("seed")),
    html("button", { class: "quiet" }, "Update"),
  );
  return form;
}

export function gamePage(main, game) {
  document.title = `${game.title} · longodds`;
  const views = { odds: ["Odds", oddsView], replay: ["Replay", replayView] };
  if (game.playable || game.key === "memory") views.play = ["Play", game.playable ? playView : memoryView];
  if (game.solvable) views.solve = ["Solve", (...given) => replayView(...given, "solve")];
  const current = Object.hasOwn(views, read("view")) ? read("view") : "odds";
  const [tabs, body] = [html("nav", { class: "tabs", "aria-label": "Views" }), html("div")];
  let leave;

  function show() {
    if (!read("seed")) write({ seed: freshSeed() });
    const seed = main.querySelector("[name=seed]");
    if (seed) seed.value = read("seed");
    fill(tabs, Object.entries(views).map(([view, [label]]) => {
      const link = () => linkWith({ ...NOT_KEPT, view });
      return html("a", { href: link(), "aria-current": view === current && "page", onclick: (event) => (event.target.href = link()) }, label);
    }));
    leave?.();
    leave = views[current][1](body, game);
  }

  fill(main, html("h1", {}, game.title), html("p", { class: "lede" }, game.rules), optionsForm(game, show), tabs, body);
  show();
}
