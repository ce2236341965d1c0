// Draws charts from points that the server worked out.

import { download, moveFocus, pressable, svg } from "./dom.js";

export const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [460, 270, 58, 16, 12, 44];
const MOST_NAMES = 16;
const TITLE_LETTERS = 78; // A line of a title holds this many letters.

export const asPercent = (share) => `${+(share * 100).toPrecision(4)}%`;
export const asNumber = (value) => (+value.toPrecision(6)).toLocaleString("en", { maximumSignificantDigits: 6 });
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const canvas = (label, height, ...shapes) => svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": label }, shapes);

// Returns about `count` round numbers from `low` to `high`.
export function ticks(low, high, count, smallest = 0) {
  const rough = (high - low) / count || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(smallest, power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => (first + place) * step + 0);
}

// Draws a chart's axes, each of which has its `ends`. `marks` may place the labels across, and `say` may word the
// labels up the side.
export function frame(label, across, up) {
  const [[left, right], [low, high]] = [across.ends, up.ends];
  const x = (value) => LEFT + ((value - left) / (right - left)) * (WIDTH - LEFT - RIGHT);
  const y = (value) => HEIGHT - BOTTOM - ((value - low) / (high - low)) * (HEIGHT - TOP - BOTTOM);
  const marks = across.marks ?? ticks(left, right, 6, right - left > 2 ? 1 : 0).map((value) => [value, asNumber(value)]);
  const grid = ticks(low, high, 5, up.smallest).map((value) => [
    svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, (up.say ?? asPercent)(value)),
  ]);
  const labels = marks.map(([value, text]) => svg("text", { x: x(value), y: HEIGHT - BOTTOM + 17, "text-anchor": "middle" }, text));
  const axis = svg("text", { x: (LEFT + WIDTH - RIGHT) / 2, y: HEIGHT - 6, "text-anchor": "middle" }, across.title);
  return { chart: canvas(label, HEIGHT, svg("g", {}, grid), svg("g", {}, labels), axis), x, y };
}

function bar(row, score, replay, reach, shape, ...more) {
  const label = `${score} ${row.label}: ${row.chance}${row.better && `. ${row.or_better}: ${row.better}`}`;
  return svg(
    "g",
    { class: row.wins ? "bar wins" : "bar", "data-score": row.first, ...pressable(label, () => replay(row)), tabindex: -1 },
    svg("title", {}, label),
    svg("rect", { ...reach, class: "reach" }),
    svg("rect", { ...shape, rx: 1.5 }),
    more,
  );
}

// Draws named outcomes as horizontal bars, since names need room.
function nameChart(rows, score, replay) {
  const [start, room, line] = [150, WIDTH - 150 - 76, 26];
  const longest = Math.max(...rows.map((row) => row.share));
  return canvas("The chance of each outcome", rows.length * line + 4, rows.map((row, at) => {
    const [y, width] = [at * line + 2, Math.max((row.share / longest) * room, 1.5)];
    const name = svg("text", { class: "note", x: start - 8, y: y + 17, "text-anchor": "end" }, shortened(row.label, 20));
    const chance = svg("text", { x: start + width + 6, y: y + 17 }, row.chance);
    return bar(row, score, replay, { x: 0, y, width: WIDTH, height: line }, { x: start, y: y + 3, width, height: line - 6 }, name, chance);
  }));
}

export function scoreChart(measure, replay) {
  const chart = measure.named ? nameChart(measure.rows.slice(0, MOST_NAMES), measure.score, replay) : numberChart(measure, replay);
  chart.onkeydown = moveFocus;
  chart.querySelector(".bar")?.setAttribute("tabindex", 0);
  return chart;
}

function numberChart({ rows, bars, sparse, score }, replay) {
  const drawn = bars.map((first) => rows.find((row) => row.first === first));
  // Scores that lie far apart stand side by side, not on a number line.
  const spans = drawn.map(({ first, last }, at) => (sparse ? [at, at] : [Math.min(first, last), Math.max(first, last)]));
  const labels = drawn.map((row, at) => [(spans[at][0] + spans[at][1]) / 2, sparse ? row.tick : row.label]);
  const marks = sparse || drawn.length < 9 ? labels.filter((_, at) => at % Math.ceil(drawn.length / 8) === 0) : null;
  const across = { title: score, ends: [spans[0][0] - 0.6, spans.at(-1)[1] + 0.6], marks };
  const { chart, x, y } = frame("The chance of each score", across, { ends: [0, Math.max(...drawn.map((row) => row.share)) * 1.05] });
  for (const [at, row] of drawn.entries()) {
    const [left, right] = [x(spans[at][0] - 0.44), x(spans[at][1] + 0.44)];
    const place = { x: left, width: Math.max(right - left, 1) };
    const height = Math.max(y(0) - y(row.share), 1.5);
    chart.append(bar(row, score, replay, { ...place, y: TOP, height: y(0) - TOP }, { ...place, y: y(0) - height, height }));
  }
  return chart;
}

const band = (lows, highs) => svg("polygon", { class: "band", points: [...lows, ...highs.toReversed()].join(" ") });

export function curveChart({ title, axis, games, chances, band: ends, even }) {
  const { chart, x, y } = frame(title, { title: axis, ends: [0, games.at(-1)] }, { ends: [0, 1] });
  const points = (heights) => heights.map((height, place) => `${x(games[place])},${y(height)}`);
  if (ends) chart.append(band(...ends.map(points)));
  chart.append(svg("polyline", { class: "curve", points: points(chances).join(" "), "stroke-dasharray": even ? null : "5 4" }));
  if (even) {
    const [at, height, label] = even;
    chart.append(svg("circle", { class: "even", cx: x(at), cy: y(height), r: 5 }), svg("text", { class: "note", x: x(at) + 12, y: y(height) + 16 }, label));
  }
  return chart;
}

export function tailChart({ axis, points }) {
  const levels = points.map(({ level }) => level);
  const power = (chance, { value }) => Math.log10(chance || value / 10);
  const up = { ends: [Math.floor(Math.min(...points.map((point) => power(point.low, point)))), 0], smallest: 1, say: (value) => (value ? `1e${value}` : "1") };
  const { chart, x, y } = frame("The tail, on a log scale", { title: axis, ends: [Math.min(...levels), Math.max(...levels)] }, up);
  const line = (part) => points.map((point) => `${x(point.level)},${y(power(point[part], point))}`);
  const last = points.at(-1);
  chart.append(
    band(line("low"), line("high")),
    svg("polyline", { class: "curve", points: line("value").join(" ") }),
    svg("circle", { class: "even", cx: x(last.level), cy: y(power(last.value, last)), r: 5 }),
  );
  return chart;
}

// Saves a chart as a file, with its styles and titles, since it will have no page around it.
export function saveChart(panel, name, titles) {
  const chart = panel.querySelector(".chart");
  const copy = chart.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((shape, place) => {
    const looks = getComputedStyle(shape);
    for (const look of ["fill", "stroke", "stroke-width", "opacity", "font-size", "font-family"]) {
      copies[place].setAttribute(look, looks.getPropertyValue(look));
    }
  });
  const lines = titles.flatMap((title) => title.match(new RegExp(`\\S.{0,${TITLE_LETTERS}}(?=\\s|$)`, "g")) ?? []);
  const [top, { color, backgroundColor }] = [-15 * lines.length - 14, getComputedStyle(panel)];
  const height = chart.viewBox.baseVal.height - top;
  const looks = (at) => ({ fill: color, "font-family": "sans-serif", "font-size": at ? 10 : 13, "font-weight": at ? 400 : 700 });
  copy.setAttribute("viewBox", `0 ${top} ${WIDTH} ${height}`);
  copy.prepend(
    svg("title", {}, titles.join(". ")),
    svg("rect", { y: top, width: WIDTH, height, fill: backgroundColor }),
    ...lines.map((line, at) => svg("text", { x: 8, y: top + 18 + 15 * at, ...looks(at) }, line)),
  );
  download(name, "image/svg+xml", new XMLSerializer().serializeToString(copy));
}
