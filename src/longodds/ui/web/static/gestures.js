// Reads clicks, double clicks and drags on the table, from a mouse or a finger, and passes them to the moves on offer.

const SLACK = 6; // A press may wander this many pixels and still be a click.
const DOUBLE_MS = 500;

const handlesOf = (card) => JSON.parse(card?.dataset.handles ?? "[]");
const distance = (event, { x, y }) => Math.hypot(event.clientX - x, event.clientY - y);

function overlap(one, other) {
  const along = (low, high) => Math.max(Math.min(one[high], other[high]) - Math.max(one[low], other[low]), 0);
  return along("left", "right") * along("top", "bottom");
}

// `offer` returns what is on offer now, or null.
export function watchGestures(cloth, offer) {
  let press, last;

  // A card in a column takes along the cards that lie on it.
  function runFrom(card) {
    const cards = [...card.parentElement.querySelectorAll(".card")];
    return card.closest("[data-style=fan]") ? cards.slice(cards.indexOf(card)) : [card];
  }

  function landings({ run }, { clientX, clientY }) {
    const box = run[0].getBoundingClientRect();
    const others = [...cloth.querySelectorAll("[data-handles]")].filter((card) => !run.includes(card));
    const pointed = document.elementsFromPoint(clientX, clientY).filter((one) => others.includes(one));
    const covered = others.map((card) => [card, overlap(box, card.getBoundingClientRect())]).filter(([, area]) => area);
    // The empty table below a column belongs to that column.
    const above = others.filter((card) => {
      const { left, right, top } = card.getBoundingClientRect();
      return card.closest("[data-style=fan]") && left <= clientX && clientX <= right && top <= clientY;
    });
    return [...pointed, ...covered.sort((one, other) => other[1] - one[1]).map(([card]) => card), ...above.slice(-1)].map(handlesOf);
  }

  function click(event, card) {
    const now = { x: event.clientX, y: event.clientY, time: event.timeStamp };
    const isDouble = Boolean(last) && now.time - last.time < DOUBLE_MS && distance(event, last) < 3 * SLACK;
    const [own, pile] = handlesOf(card);
    // The first click may have played a card, and the second must not play the one that was under it.
    const isUncovered = isDouble && own !== last.own && offer()?.live.has(own);
    last = { ...now, own };
    if (!isUncovered) offer()?.click(card ? [own, pile] : [], isDouble);
  }

  cloth.onpointerdown = (event) => {
    const card = event.target.closest("[data-handles]");
    const canMove = handlesOf(card).some((handle) => handle.includes("@") && offer()?.live.has(handle));
    press = event.isPrimary && !event.button ? { card, canMove, x: event.clientX, y: event.clientY } : null;
  };

  cloth.onpointermove = (event) => {
    if (!press?.canMove || !event.buttons) return;
    if (!press.run && distance(event, press) > SLACK) {
      cloth.setPointerCapture(event.pointerId);
      offer()?.lift?.(handlesOf(press.card).slice(0, 1));
      press.run = runFrom(press.card);
    }
    const translate = `${event.clientX - press.x}px ${event.clientY - press.y}px`;
    press.run?.forEach((card) => Object.assign(card.style, { translate, zIndex: 5 }));
  };

  // A click is read from the pointer, since a browser may drop the tap that follows a quick drag.
  cloth.onpointerup = (event) => {
    if (press?.run) offer()?.drop?.(landings(press, event), distance(event, press) > press.card.offsetWidth);
    else if (press) click(event, press.card);
    press = null;
  };

  cloth.onpointercancel = () => {
    if (press?.run) offer()?.drop?.([], false);
    press = null;
  };

  // A screen reader's click comes from no pointer.
  cloth.onclick = (event) => void (event.detail || click(event, event.target.closest("[data-handles]")));

  cloth.onkeydown = (event) => {
    if (event.key === "Escape") offer()?.click([]);
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    offer()?.click(handlesOf(event.target));
  };
}
