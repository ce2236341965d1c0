// Draws the charts that set several figures side by side.

import { LEFT, RIGHT, WIDTH, asNumber, asPercent, canvas, frame, shortened, ticks } from "./charts.js";
import { html, svg } from "./dom.js";

const COLOURS = 8;

// A point with no interval is its own low and high ends.
const withEnds = (point) => ({ low: point.value, high: point.value, ...point });

function extent(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const margin = (high - low || Math.abs(high) || 1) / 10;
  return [low - margin, high + margin];
}

// Draws a line for each series. Numbers lie on an axis, and any other values stand side by side.
export function comparisonChart({ series, across: title, compared, by_wins, target }) {
  const labels = series[0].points.map(({ label }) => label);
  const isOnLine = labels.every((label) => /^-?\d+$/.test(label));
  const places = labels.map((label, at) => (isOnLine ? +label : at));
  const lines = series.map(({ points }) =>
    points.map((point, at) => ({ ...withEnds(point), place: places[at] })).filter(({ value }) => value !== null).sort((one, other) => one.place - other.place),
  );
  const [low, high] = extent([...lines.flat().flatMap(({ low, high }) => [low, high]), ...(target === null ? [] : [target])]);
  const labelled = labels.map((label, at) => [places[at], label]).filter((_, at) => at % Math.ceil(labels.length / 8) === 0);
  const marks = !isOnLine || labels.length < 9 ? labelled.map(([place, label]) => [place, shortened(label, 56 / labelled.length)]) : null;
  const across = { title, ends: [Math.min(...places) - 0.5, Math.max(...places) + 0.5], marks };
  const say = by_wins ? asPercent : asNumber;
  const { chart, x, y } = frame(compared, across, { ends: [by_wins ? Math.max(low, 0) : low, high], say });
  if (target !== null) chart.append(svg("line", { class: "target", x1: LEFT, x2: WIDTH - RIGHT, y1: y(target), y2: y(target), "stroke-dasharray": "5 4" }));
  lines.forEach((points, at) => {
    const { name } = series[at];
    const dot = ({ place, label, value, low, high, nearest }) => svg(
      "g",
      { class: nearest ? "point nearest" : "point" },
      svg("title", {}, `${name && `${name}, `}${label}: ${say(value)}`),
      svg("line", { x1: x(place), x2: x(place), y1: y(low), y2: y(high) }),
      svg("circle", { cx: x(place), cy: y(value), r: nearest && name ? 6 : 4 }),
    );
    const line = (isOnLine || name) && svg("polyline", { class: "curve faint", points: points.map(({ place, value }) => `${x(place)},${y(value)}`).join(" ") });
    chart.append(svg("g", { class: name && `series series-${at % COLOURS}` }, line, points.map(dot)));
  });
  if (series.length > 1) addKey(chart, series);
  return chart;
}

// Names the series below the chart, and inside it, so that a saved chart has them too.
function addKey(chart, series) {
  const [top, each] = [chart.viewBox.baseVal.height + 12, 4];
  series.forEach(({ name }, at) => {
    const [x, y] = [LEFT + ((at % each) * (WIDTH - LEFT)) / each, top + 18 * Math.floor(at / each)];
    const dot = svg("g", { class: "swatch" }, svg("circle", { cx: x, cy: y - 4, r: 4 }));
    chart.append(svg("g", { class: `series series-${at % COLOURS}` }, dot, svg("text", { class: "note", x: x + 9, y }, shortened(name, 12))));
  });
  chart.setAttribute("viewBox", `0 0 ${WIDTH} ${top + 18 * Math.ceil(series.length / each) - 10}`);
}

// Draws a bar from 0 for each named figure, with its interval. Names need room, so the bars lie across.
export function rankedChart({ title, points, by_wins }) {
  const drawn = points.filter(({ value }) => value !== null).map(withEnds);
  if (!drawn.length) return html("div");
  const ends = drawn.flatMap(({ low, high }) => [low, high]);
  const [start, line, say] = [150, 24, by_wins ? asPercent : asNumber];
  const [low, high] = extent([0, ...ends]).map((end, side) => (side || Math.min(...ends) < 0 ? end : 0));
  const [x, bottom] = [(value) => start + ((value - low) / (high - low)) * (WIDTH - start - RIGHT), drawn.length * line + 4];
  const grid = ticks(low, high, 4).map((value) => [
    svg("line", { class: value ? "grid" : "target", x1: x(value), x2: x(value), y1: 0, y2: bottom }),
    svg("text", { x: x(value), y: bottom + 15, "text-anchor": "middle" }, say(value)),
  ]);
  return canvas(title, bottom + 22, grid, drawn.map(({ label, value, low, high, noisy }, at) => svg(
    "g",
    { class: noisy ? "figure noisy" : "figure" },
    svg("title", {}, `${label}: ${say(value)}`),
    svg("text", { class: "note", x: start - 8, y: at * line + 18, "text-anchor": "end" }, shortened(label, 20)),
    svg("rect", { x: x(Math.min(value, 0)), y: at * line + 5, width: Math.max(Math.abs(x(value) - x(0)), 1), height: line - 7, rx: 1.5 }),
    svg("line", { x1: x(low), x2: x(high), y1: at * line + 13.5, y2: at * line + 13.5 }),
  )));
}
