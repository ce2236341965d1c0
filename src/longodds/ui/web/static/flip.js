// The flip explorer: N cards above the N-cube, whose corners and shortest tour the server gives.

import { read, write } from "./address.js";
import { ask } from "./api.js";
import { cardBack, cardView } from "./cards.js";
import { button, fill, html, pressable, svg } from "./dom.js";

const MOST = 7;
const UNIT = 100;
const SMALL_CUBE = 3; // the cards whose edges are drawn straight

function cubeView(corners, path, jump) {
  const cards = corners[0].next.length;
  const [width, height] = ["x", "y"].map((side) => Math.max(...corners.map((corner) => corner[side])) * UNIT);
  const at = (corner) => [corners[corner].x * UNIT, height - corners[corner].y * UNIT];
  const centre = (corner) => {
    const [near, far] = [at(corner - (corner % 8)), at(corner - (corner % 8) + 7)];
    return [(near[0] + far[0]) / 2, (near[1] + far[1]) / 2];
  };
  // The eight edges between two small cubes are drawn through one point, as a bundle.
  function edge(from, to, look) {
    const card = corners[from].next.indexOf(to);
    if (card < SMALL_CUBE) return svg("path", { class: card < 0 ? "jump" : look, d: `M${at(from)}L${at(to)}` });
    const [a, b] = [centre(from), centre(to)];
    const bow = card > 4 ? 125 : 0;
    const knot = a[1] === b[1] ? [(a[0] + b[0]) / 2, a[1] + bow * 1.15] : [a[0] + bow * 1.15, (a[1] + b[1]) / 2];
    return svg("path", { class: `${look} bundled`, d: `M${at(from)}C${knot} ${knot} ${at(to)}` });
  }
  const [visited, radius, margin] = [new Set(path), cards > 5 ? 15 : cards > 3 ? 10 : 7, cards > 5 ? 60 : 32];
  return svg(
    "svg",
    { class: `cube size-${cards}`, viewBox: `${-margin} ${-margin} ${width + 2 * margin} ${height + 2 * margin}`, role: "group", "aria-label": `The ${cards}-cube` },
    corners.map((corner, from) => corner.next.filter((to) => to > from).map((to) => edge(from, to, "edge"))),
    path.slice(1).map((to, step) => edge(path[step], to, "walked")),
    corners.map(({ faces }, corner) => {
      const look = corner === path.at(-1) ? "corner here" : visited.has(corner) ? "corner visited" : "corner";
      const [x, y] = at(corner);
      return svg(
        "g",
        { class: look, "data-corner": corner, ...pressable(`${faces}${visited.has(corner) ? ", visited" : ""}`, () => jump(corner)) },
        svg("title", {}, faces),
        svg("circle", { cx: x, cy: y, r: radius }),
        cards < 6 && svg("text", { x, y: y - radius - 4, "text-anchor": "middle" }, faces),
      );
    }),
  );
}

export async function flipPage(main) {
  document.title = "The blind flip · longodds";
  const [row, drawing, working] = [html("div", { class: "felt memory flip" }), html("div", { class: "drawing" }), html("pre")];
  const [status, count] = [html("p", { class: "verdict", id: "verdict", role: "status" }), html("strong", { id: "count" })];
  const [fewer, more] = [["−", "One card fewer", -1], ["+", "One card more", 1]].map(([sign, label, change]) =>
    button(sign, () => resize(cards + change), { class: "quiet", "aria-label": label }),
  );
  let cube, cards, path, timer;

  function show(focus) {
    const { corners } = cube;
    const here = corners[path.at(-1)];
    write({ cards, path: path.length > 1 && path.length < 600 ? path.join(".") : null });
    fill(row, [...here.faces].map((face, card) =>
      button([face === "U" ? cardView(`${card ? card + 1 : "A"}S`) : cardBack(), html("span", {}, card + 1)], () => visit(here.next[card], `[data-flip="${card}"]`), {
        class: "bare", "data-flip": card, "aria-label": `Flip card ${card + 1}, face ${face === "U" ? "up" : "down"}`,
      }),
    ));
    fill(drawing, cubeView(corners, path, (corner) => visit(corner, `[data-corner="${corner}"]`)));
    const [seen, flips] = [new Set(path).size, path.length - 1];
    const jumped = path.slice(1).some((to, step) => !corners[path[step]].next.includes(to));
    const how = jumped ? "but with jumps, so it is no solution" : flips === cube.tour.length ? `in ${flips} flips: a shortest solution` : `in ${flips} flips; ${cube.tour.length} would do`;
    status.textContent = seen === corners.length ? `Every corner is covered, ${how}.` : `${seen} of ${corners.length} corners visited.`;
    if (focus) main.querySelector(focus).focus();
  }

  function visit(corner, focus) {
    clearInterval(timer);
    if (corner !== path.at(-1)) path.push(corner);
    show(focus);
  }

  function restart() {
    clearInterval(timer);
    path = [0];
    show();
  }

  function solve() {
    restart();
    timer = setInterval(() => {
      path.push(cube.corners[path.at(-1)].next[cube.tour[path.length - 1] - 1]);
      if (path.length > cube.tour.length) clearInterval(timer);
      show();
    }, Math.max(90, 1800 / cards));
  }

  async function resize(wanted, walked = []) {
    clearInterval(timer);
    [fewer.disabled, more.disabled] = [wanted <= 1, wanted >= MOST];
    cards = wanted;
    const loaded = await ask("cube", { cards });
    if (cards !== wanted) return;
    cube = loaded;
    path = walked.length && walked.every((corner) => cube.corners[corner]) ? walked : [0];
    count.textContent = cards === 1 ? "1 card" : `${cards} cards`;
    working.textContent = cube.working.join("\n");
    show();
  }

  fill(
    main,
    html("h1", {}, "The blind flip"),
    html("p", { class: "lede" }, "Cards lie face up or down, unseen. Flip one at a time so that, whatever the start, all are face down at some moment. Each arrangement is a corner of a cube, and a solution visits them all. Click a card to flip it, or a corner to jump there."),
    html(
      "section",
      { class: "panel" },
      html("div", { class: "row" }, fewer, count, more, button("Play the shortest solution", solve), button("Start again", restart, { class: "quiet" })),
      row,
      status,
      drawing,
    ),
    html("details", { class: "panel", open: true }, html("summary", {}, "The working"), working),
  );
  await resize(Math.min(Math.max(Math.trunc(+read("cards")) || 4, 1), MOST), read("path")?.split(".").map(Number));
}
