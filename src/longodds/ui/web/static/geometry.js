// Works out where each row of piles lies on a table of a given size. That depends on the sort and number of
// piles, and not on their cards, so nothing shifts as a game goes on. Long piles close up instead.

export const TALL = 1.4; // A card is this many widths high.
export const ACROSS = 1.13; // One pile is this many widths from the next.
export const TITLE = 17; // A title is this many pixels high.
const [WIDEST, NARROWEST] = [92, 22];
const [ROOMY, CRAMPED] = [2.9, 2.1]; // A column has room for this many heights of a card.
const READABLE = 56; // Columns are cramped if that saves cards from being narrower than this.
const ONE_LINE = 10; // Up to this many columns never wrap.

// Returns the rows that any of these steps has, each with its greatest number of piles.
export function rowsIn(steps) {
  const rows = new Map();
  for (const [name, piles] of steps.flatMap((step) => Object.entries(step.layout))) {
    const row = rows.get(name) ?? { name, style: "row", piles: 0, longest: 0 };
    row.style = piles[0]?.style ?? row.style;
    row.across = piles[0]?.across ?? row.across;
    row.piles = Math.max(row.piles, piles.length);
    row.longest = Math.max(row.longest, ...piles.map((pile) => pile.cards.length));
    rows.set(name, row);
  }
  return [...rows.values()];
}

// Returns the room that a row needs, where `most` cards fit side by side.
function band({ style, piles, longest, across }, most, high, expected, depth) {
  if (style === "line") return { across: longest, lines: 1, height: (high * (piles + 1)) / 2 + 6 };
  if (style === "fan") {
    const lines = piles <= ONE_LINE ? 1 : Math.ceil(piles / most);
    return { across: Math.ceil(piles / lines), lines, height: lines * (high * (lines > 1 ? 1.62 : depth) + TITLE) };
  }
  const lines = Math.ceil(style === "grid" ? piles / across : expected / most);
  return { across: across || most, lines, height: lines * (high + 8) };
}

// Squared piles share the top line. Every other row has a band of its own.
function arrange(rows, room, card, expected, depth) {
  const [high, step] = [card * TALL, card * ACROSS];
  const most = Math.max(Math.floor((room + step - card) / step), 1);
  const areas = [];
  let [x, y, line] = [0, 0, 0];
  for (const row of rows.filter(({ style }) => !style)) {
    const across = Math.min(row.piles, most);
    const width = Math.min(Math.max(across * step - (step - card), row.name.length * 9), room);
    if (x + width > room + 0.5) [x, y, line] = [0, y + line, 0];
    const lines = Math.ceil(row.piles / across);
    areas.push({ ...row, x, y, width, across, lines, height: lines * (high + 8) });
    line = Math.max(line, TITLE + areas.at(-1).height);
    x += width + card * ACROSS - card + (room > 10 * step ? card * 0.17 : 0);
  }
  y += line;
  for (const row of rows.filter(({ style }) => style)) {
    const { across, lines, height } = band(row, most, high, expected(row), depth);
    areas.push({ ...row, x: 0, y, width: across * step - (step - card), across, lines, height });
    y += TITLE + height;
  }
  return { card, areas, width: Math.max(0, ...areas.map((area) => area.x + area.width)), height: y };
}

// Returns a plan with the largest cards that fit. In a game that is still `growing`, a row gets room to spare.
export function plan(rows, room, cards, growing) {
  const share = Math.min(cards, 12) / rows.filter(({ style }) => style === "row").length;
  const expected = (row) => Math.max(growing ? share : row.piles * (row.piles > 20 ? 0.8 : 1), 1);
  let found;
  for (let card = Math.max(Math.min(WIDEST, Math.floor(room.width / 5.6)), NARROWEST); card >= NARROWEST; card -= 1) {
    found = arrange(rows, room.width, card, expected, card > READABLE ? ROOMY : CRAMPED);
    if (found.width <= room.width && found.height <= room.height) break;
  }
  const stretchy = found.areas.filter(({ style }) => style === "fan" || style === "row");
  const spare = Math.max(room.height - found.height, 0) / (stretchy.length || 1);
  let lower = 0;
  for (const area of found.areas) {
    area.x += Math.max(room.width - found.width, 0) / 2;
    area.y += lower;
    if (stretchy.includes(area)) [area.height, lower] = [area.height + spare, lower + spare];
  }
  return found;
}

// Returns the top left corner of one of `count` piles within its area, and the height that it may take.
export function pilePlace(area, card, place, count) {
  const [high, step] = [card * TALL, card * ACROSS];
  if (area.style === "line") return { x: ((count - 1 - place) * step) / 2, y: (place * high) / 2, height: high };
  if (area.style === "row") {
    const across = Math.max(area.across, Math.ceil(count / Math.max(Math.floor(area.height / (high + 8) + 0.01), 1)));
    const apart = Math.min(step, (area.width - card) / (across - 1 || 1));
    return { x: (place % across) * apart, y: Math.floor(place / across) * (high + 8), height: high };
  }
  const [each, number] = [area.height / area.lines, area.style === "fan" ? TITLE - 4 : 0];
  return { x: (place % area.across) * step, y: Math.floor(place / area.across) * each + number, height: each - number - 6 };
}
