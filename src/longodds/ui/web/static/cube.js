// Draws the N-cube as small cubes in a grid, with a walk on it.

import { html, moveFocus, pressable, svg } from "./dom.js";

const UNIT = 100;
const SMALL_CUBE = 3; // The edges for this many cards are drawn straight.
const ASIDE = 24; // A longer edge runs in a lane this far from a row or column of corners, so that it crosses none.

export function cubeView(corners, path, jump) {
  const cards = corners[0].next.length;
  const [width, height] = ["x", "y"].map((side) => Math.max(...corners.map((corner) => corner[side])) * UNIT);
  const at = (corner) => [corners[corner].x * UNIT, height - corners[corner].y * UNIT];
  // The back face of a small cube is up and to the right, and so are its lanes.
  const aside = (corner) => (corner & 4 ? ASIDE : -ASIDE);

  function route(from, to) {
    const [[x, y], [toX, toY], card] = [at(from), at(to), corners[from].next.indexOf(to)];
    if (card >= 0 && card < SMALL_CUBE) return [[x, y], [toX, toY]];
    const [right, down] = [Math.sign(toX - x) * ASIDE, Math.sign(toY - y) * ASIDE];
    const [laneY, laneX] = [y - aside(from), toX + aside(to)];
    if (card >= 0 && !down) return [[x, y], [x + right, laneY], [toX - right, laneY], [toX, toY]];
    if (card >= 0) return [[x, y], [laneX, y + down], [laneX, toY - down], [toX, toY]];
    return [[x, y], [x, laneY], [laneX, laneY], [laneX, toY], [toX, toY]];
  }

  const line = (from, to, look) => svg("path", { class: look, d: `M${route(from, to).join("L")}` });
  const [here, visited, radius, margin] = [path.at(-1), new Set(path), cards > 5 ? 14 : cards > 3 ? 10 : 7, 36];
  const isDrawn = (from, to, card) => (card < SMALL_CUBE || cards <= 4 ? to > from : from === here);
  // A click gives no corner the focus, so that the arrow keys still step and undo.
  const onmousedown = (event) => (event.preventDefault(), document.activeElement.blur());

  return svg(
    "svg",
    { class: `cube size-${cards}`, viewBox: `${-margin} ${-margin} ${width + 2 * margin} ${height + 2 * margin}`, role: "group", "aria-label": `The ${cards}-cube`, onkeydown: moveFocus, onmousedown },
    svg("g", {}, corners.map(({ next }, from) => next.map((to, card) => isDrawn(from, to, card) && line(from, to, card < SMALL_CUBE ? "edge" : "edge long")))),
    svg("g", {}, path.slice(1).map((to, step) => line(path[step], to, corners[to].next.includes(path[step]) ? "walked" : "jump"))),
    corners.map(({ faces }, corner) => {
      const look = corner === here ? "corner here" : visited.has(corner) ? "corner visited" : "corner";
      const [x, y] = at(corner);
      return svg(
        "g",
        { class: look, "data-corner": corner, ...pressable(`${faces}${visited.has(corner) ? ", visited" : ""}`, () => jump(corner)), tabindex: corner === here ? 0 : -1 },
        svg("title", {}, faces),
        svg("circle", { cx: x, cy: y, r: radius }),
        cards < 6 && svg("text", { x, y: y - radius - 4, "text-anchor": "middle" }, faces),
      );
    }),
  );
}

export function legend() {
  const entry = (shape, text) => html("li", {}, svg("svg", { class: "key", viewBox: "0 0 24 16", "aria-hidden": "true" }, shape), text);
  const dot = (look) => svg("g", { class: look }, svg("circle", { cx: 12, cy: 8, r: 6 }));
  const line = (look) => svg("path", { class: look, d: "M2,8H22" });
  return html(
    "ul",
    { class: "legend", "aria-label": "Legend" },
    entry(dot("dot here"), "now"),
    entry(dot("dot visited"), "visited"),
    entry(dot("dot"), "not yet"),
    entry(line("walked"), "a flip"),
    entry(line("jump"), "a jump"),
    html("li", {}, "U is face up, D face down"),
  );
}
