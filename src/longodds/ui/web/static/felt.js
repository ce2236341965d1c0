// Draws the card table as rows of piles, on which the cards that can be played are buttons.

import { FACE_DOWN, cardView } from "./cards.js";
import { html, update } from "./dom.js";
import { ACROSS, TALL, TITLE, pilePlace, plan, rowsIn } from "./geometry.js";
import { watchGestures } from "./gestures.js";
import { whenResized } from "./stage.js";

const MOST_BACKS = 12; // A column shows the edges of at most this many face-down cards.
const FINGER = 22; // This many pixels of a covered card are enough to touch.
const EMPTY = { cards: [], under: 0 };
const pixels = (sizes) => Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, `${size}px`]));

// Returns the cards of a pile that show, each with its distance from the first.
function spreadOut({ cards, under }, style, card, room) {
  if (style === "line") return cards.map((name, at) => ({ name, left: at * card * ACROSS, top: 0 })).filter(({ name }) => name);
  const backs = style === "fan" ? Math.min(under, MOST_BACKS) : Math.min(under, cards.length ? 0 : 1);
  const names = [...Array(backs).fill(FACE_DOWN), ...cards];
  const tops = [0];
  for (const name of names.slice(0, -1)) tops.push(tops.at(-1) + (name === FACE_DOWN ? card * 0.12 : Math.max(card * 0.37, FINGER)));
  const squeeze = Math.min(1, (room - card * TALL) / (tops.at(-1) || 1));
  return names.map((name, at) => ({ name, left: 0, top: tops[at] * squeeze }));
}

export function felt() {
  const [cloth, tallies] = [html("div", { class: "cloth" }), html("dl", { class: "tallies" })];
  const element = html("div", { class: "felt" }, cloth, tallies);
  let [game, rows, step, offer] = [{}, [], { layout: {} }, null];

  // `offer` has the handles that are `live`, `chosen` and `hinted`. Each card has its own handle and its pile's.
  function pileView(pile, area, card, place, count) {
    const { x, y, height } = pilePlace(area, card, place, count);
    const handle = `${area.name}#${place}`;
    const shown = spreadOut(pile, area.style, card, height);
    function details(name, at, left, top) {
      const isLastCopy = area.style === "line" || !shown.slice(at + 1).some((above) => above.name === name);
      const own = isLastCopy ? `${name}@${handle}` : "";
      const handles = at >= shown.length - 1 ? [own, handle] : [own];
      const has = (set) => handles.some((one) => set?.has(one));
      const look = ["chosen", "hinted", "live"].find((set) => has(offer?.[set]));
      const isLifted = look === "chosen" || (area.style === "fan" && shown.slice(0, at).some((under) => offer?.chosen?.has(`${under.name}@${handle}`)));
      const press = look && { role: "button", tabindex: 0 };
      return { style: pixels({ left, top }), "data-look": isLifted ? "chosen" : look, "data-handles": JSON.stringify([own, handle]), ...press };
    }
    const cards = shown.map(({ name, left, top }, at) => cardView(name, game.named, details(name, at, left, top)));
    const gap = area.style !== "line" && html("div", { class: "card gap", "aria-label": `${pile.name || `${area.name} ${place + 1}`}, empty`, role: "img", ...details("", 0, 0, 0) });
    const total = pile.under + pile.cards.length;
    const isCounted = area.style === "fan" ? pile.under > MOST_BACKS : pile.under > (area.style === "row" && !pile.cards.length ? 1 : 0);
    return html(
      "div",
      { class: `pile${pile.marked ? " marked" : ""}${isCounted && total > 1 ? " thick" : ""}`, style: pixels({ left: x, top: y + TITLE }) },
      area.style === "fan" && html("span", { class: "number" }, pile.name || place + 1),
      cards.length ? cards : gap,
      isCounted && html("span", { class: "count", title: "cards in this pile" }, total),
    );
  }

  function draw() {
    const { card, areas } = plan(rows, { width: cloth.clientWidth, height: cloth.clientHeight }, game.size, game.growing);
    cloth.style.fontSize = `${card / 4}px`;
    update(cloth, areas.map((area) => {
      const piles = step.layout[area.name] ?? (area.style ? [] : [EMPTY]);
      return html(
        "div",
        { class: "spread", "data-row": area.name, "data-style": area.style, style: pixels({ left: area.x, top: area.y, width: area.width, height: area.height + TITLE }) },
        html("h3", {}, area.name.replaceAll("_", " ")),
        piles.map((pile, place) => pileView(pile, area, card, place, piles.length)),
      );
    }));
    update(tallies, Object.entries(step.changes ?? {}).map(([name, text]) => html("div", {}, html("dt", {}, name.replaceAll("_", " ")), html("dd", {}, text))));
  }

  // Each card that was already on the table slides from where it was.
  function slide(redraw) {
    const places = () => new Map([...cloth.querySelectorAll("[data-card]")].map((card) => [card, card.getBoundingClientRect()]));
    cloth.getAnimations({ subtree: true }).forEach((motion) => motion.cancel());
    const before = Map.groupBy([...places()].map(([card, box]) => ({ name: card.dataset.card, box })), ({ name }) => name);
    redraw();
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [card, now] of places()) {
      const [was, ...copies] = before.get(card.dataset.card) ?? [];
      if (!was || copies.length || (was.box.x === now.x && was.box.y === now.y)) continue;
      const from = { transform: `translate(${was.box.x - now.x}px, ${was.box.y - now.y}px)`, zIndex: 2 };
      card.animate([from, { zIndex: 2 }], { duration: 260, easing: "ease-in-out" });
    }
  }

  function isShown(handle) {
    const [, row, place] = handle.match(/([^@]*)#(\d+)$/);
    return place < (step.layout[row]?.length ?? 0);
  }

  whenResized(element, draw);
  watchGestures(cloth, () => offer);
  return {
    element,
    isShown,
    lay(loaded) {
      [game, rows] = [loaded, rowsIn(loaded.steps)];
    },
    show(shown) {
      step = shown;
      slide(draw);
    },
    offer(offered) {
      offer = offered;
      draw();
    },
  };
}
