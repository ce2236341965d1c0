// Compares several values of one option, or of one card's count, in a chart and a table.

import { read, shownBefore, table, write } from "./address.js";
import { chartPanel, downloads } from "./answer.js";
import { ask } from "./api.js";
import { comparisonChart } from "./charts.js";
import { field, fill, form, html, remark, textTable, update, valuesOf } from "./dom.js";
import { job } from "./job.js";
import { playerField } from "./players.js";

// Returns some values worth trying, to show what may be typed.
function near(value, words) {
  if (words) return words.join(",");
  return /^\d+$/.test(value) ? `${Math.max(value - 2, Math.min(value, 1))}..${Math.max(value, 3)}` : "";
}

export function compareView(page) {
  const { game } = page;
  const [work, answer] = [job(), html("div")];
  const examples = new Map(game.options.map(({ name, value, words }) => [name, near(read(`o.${name}`) ?? value, words)]));
  for (const name of ["ranks", "suits", "packs"]) if (name in game.deck) examples.set(name, near(read(name) ?? game.deck[name]));
  if (game.playable) examples.set("player", game.has_policy ? "first,lookahead" : "first,random");
  const first = read("over") ?? [...examples.keys()][0];
  const controls = form(
    run,
    field("over", "vary", first, { words: [...examples.keys()] }),
    field("values", "over the values", read("values") ?? examples.get(first), { placeholder: "1,2 or 4..8" }),
    field("target", "target, if any", read("target")),
    (read("deck") || game.deck.deck) && field("room", "card that makes room, if any", read("room")),
    playerField(game, ["", "first", "random", "best", "learned", "lookahead"]),
    html("button", {}, "Compare"),
  );
  const { over, values } = controls.elements;
  over.onchange = () => (values.value = examples.get(over.value) ?? "");

  async function offerCards() {
    const { cards } = await ask("deck", table()).catch(() => ({ cards: [] }));
    for (const { name, count } of cards) {
      examples.set(name, `${Math.max(count - 2, 0)}..${count + 2}`);
      if (![...over.options].some(({ value }) => value === name)) over.append(new Option(name, name));
    }
    values.value ||= examples.get(over.value) ?? "";
  }

  function show(result) {
    const isDrawn = result?.points.some(({ value }) => value !== null);
    const hint = result?.points.some((point) => "low" in point) && "The bars are 95% intervals.";
    update(answer, result && [
      isDrawn && chartPanel(`${result.compared}, by ${result.over}`, hint, comparisonChart(result), `${game.key}-comparison.svg`, result),
      html("section", { class: "panel" }, html("h2", { id: "heading" }, result.heading), html("p", { class: "method", id: "method" }, result.method), textTable(result.table), result.remarks.map(remark)),
      downloads(result, game.key),
    ]);
  }

  async function run() {
    page.commit();
    show(null);
    const asked = valuesOf(controls);
    write({ values: null });
    const { result } = await work.run("compare", asked);
    if (!result) return;
    show(result);
    write(asked, result);
  }

  fill(page.body, html("section", { class: "panel" }, controls, work.element), answer);
  if (read("deck") || game.deck.deck) offerCards();
  if (shownBefore()) show(shownBefore());
  else if (read("values")) run();
  return work.leave;
}
