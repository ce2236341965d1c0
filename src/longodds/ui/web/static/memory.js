// Memory, played against the perfect player's mean. The server alone knows the face-down cards.

import { read, table, write } from "./address.js";
import { clearFaults, lane, showFault } from "./api.js";
import { cardBack, cardView } from "./cards.js";
import { button, fill, html } from "./dom.js";
import { dealForm } from "./replay.js";

export function memoryView(body) {
  const work = lane();
  const [felt, fault] = [html("div", { class: "felt memory" }), html("p", { class: "fault", role: "alert" })];
  const score = html("p", { class: "verdict", id: "verdict", role: "status" });
  let waiting = false;

  async function load(place) {
    if (waiting && place !== undefined) return;
    waiting = true;
    clearFaults(document);
    const turned = [read("turned"), place].filter((part) => part != null).join(",");
    try {
      const { cards, found, showing, moves, mean } = await work.ask("memory", { ...table(), deal: read("deal") ?? "0", turned });
      write({ turned });
      const fixed = (at) => found.includes(at) || (showing.length === 1 && showing[0] === at);
      fill(felt, cards.map((name, at) =>
        button(name ? cardView(name) : cardBack(), () => fixed(at) || load(at), { class: found.includes(at) ? "bare found" : "bare", "aria-disabled": fixed(at) && "true" }),
      ));
      felt.children[place]?.focus();
      const progress = found.length === cards.length ? `Done in ${moves} moves.` : `Moves so far: ${moves}.`;
      score.textContent = `${progress} A perfect memory takes ${mean} on average.`;
    } catch (error) {
      showFault(error, fault);
    }
    waiting = false;
  }

  fill(body, html("section", { class: "panel" }, dealForm(load, false), fault, score, felt));
  load();
  return work.stop;
}
