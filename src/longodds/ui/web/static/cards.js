// Drawing cards, piles and rows of piles.

import { fill, html } from "./dom.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const FACES = { A: "ace", J: "jack", Q: "queen", K: "king" };
const COURT = { J: "♞", Q: "♛", K: "♚" };
// For each number: the heights of the pips down each side, then of those down the middle.
const PIPS = {
  2: [[], [0, 100]], 3: [[], [0, 50, 100]], 4: [[0, 100], []], 5: [[0, 100], [50]], 6: [[0, 50, 100], []],
  7: [[0, 50, 100], [25]], 8: [[0, 50, 100], [25, 75]], 9: [[0, 33, 67, 100], [50]], 10: [[0, 33, 67, 100], [17, 83]],
};

export const cardBack = () => html("div", { class: "card back", role: "img", "aria-label": "face down" });

export function cardView(name, named = false) {
  const parts = !named && name.match(/^(\d+|[ATJQK])([CDHS])(\d*)$/);
  if (!parts) return html("div", { class: "card named", "data-card": name }, name);
  const rank = parts[1] === "T" ? "10" : parts[1];
  const [symbol, suit] = SUITS[parts[2]];
  const sign = `${symbol}\ufe0e`;
  const pip = (left) => (top) => html("i", { class: top > 50 && "low", style: { left: `${left}%`, top: `${top}%` } }, sign);
  const middle = PIPS[rank]
    ? html("div", { class: "pips" }, PIPS[rank][0].map(pip(0)), PIPS[rank][0].map(pip(100)), PIPS[rank][1].map(pip(50)))
    : html("div", { class: COURT[rank] ? "court" : "ace" }, COURT[rank] ? `${COURT[rank]}\ufe0e` : sign);
  const label = `${FACES[rank] ?? rank} of ${suit} ${parts[3]}`.trim();
  const attributes = { class: "DH".includes(parts[2]) ? "card red" : "card", "data-card": name, role: "img", "aria-label": label };
  return html("div", attributes, html("b", {}, rank, sign, parts[3] && html("sub", {}, parts[3])), middle);
}

// In a column each face-down card shows its edge; elsewhere a badge counts the pile.
function pileView({ cards, under, marked }, named, isColumn) {
  const backs = isColumn ? under : Math.min(cards.length ? 0 : 1, under);
  const shown = [...Array.from({ length: backs }, cardBack), ...cards.map((name) => cardView(name, named))];
  return html(
    "div",
    { class: `pile${marked ? " marked" : ""}${under && !isColumn ? " thick" : ""}` },
    shown.length ? shown : html("div", { class: "card gap" }),
    under > 0 && !isColumn && html("span", { class: "count", title: "cards in this pile" }, under + cards.length),
  );
}

// Show a layout. Each card that was already on the table slides from where it was.
export function layOut(felt, layout, named) {
  const places = () => [...felt.querySelectorAll("[data-card]")].map((card) => [card, card.getBoundingClientRect()]);
  const before = new Map(places().reverse().map(([card, place]) => [card.dataset.card, place]));
  fill(felt, Object.entries(layout).map(([name, piles]) =>
    html("div", { class: "spread", "data-row": name }, html("h3", {}, name), html("div", {}, piles.map((pile) => pileView(pile, named, name === "columns")))),
  ));
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const moved = new Set();
  for (const [card, now] of places()) {
    const name = card.dataset.card;
    const was = before.get(name);
    if (moved.has(name)) continue;
    moved.add(name);
    if (!was) card.animate([{ opacity: 0, transform: "translateY(-14px)" }, {}], 200);
    else if (was.x !== now.x || was.y !== now.y) {
      const from = { transform: `translate(${was.x - now.x}px, ${was.y - now.y}px)`, zIndex: 2 };
      card.animate([from, { zIndex: 2 }], { duration: 340, easing: "ease-in-out" });
    }
  }
}
