// The two charts, drawn from points that the server worked out.

import { download, pressable, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [460, 270, 48, 16, 12, 44];

// Round numbers from `low` to `high`, about `count` of them.
function ticks(low, high, count, smallest = 0) {
  const rough = (high - low) / count || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(smallest, power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => (first + place) * step + 0);
}

function frame(label, axis, [low, high], tallest, marks) {
  const x = (value) => LEFT + ((value - low) / (high - low)) * (WIDTH - LEFT - RIGHT);
  const y = (value) => HEIGHT - BOTTOM - (value / tallest) * (HEIGHT - TOP - BOTTOM);
  const chart = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": label },
    ticks(0, tallest, 5).map((share) => [
      svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(share), y2: y(share) }),
      svg("text", { x: LEFT - 6, y: y(share) + 4, "text-anchor": "end" }, `${+(share * 100).toPrecision(3)}%`),
    ]),
    (marks ?? ticks(low, high, 6, 1).map((value) => [value, value.toLocaleString("en")])).map(([value, text]) =>
      svg("text", { x: x(value), y: HEIGHT - BOTTOM + 17, "text-anchor": "middle" }, text),
    ),
    svg("text", { x: (LEFT + WIDTH - RIGHT) / 2, y: HEIGHT - 6, "text-anchor": "middle" }, axis),
  );
  return { chart, x, y };
}

export function scoreChart({ rows, bars, sparse, score }, replay) {
  const drawn = bars.map((first) => rows.find((row) => row.first === first));
  // Scores that lie far apart stand side by side, not on a number line.
  const spans = drawn.map(({ first, last }, at) => (sparse ? [at, at] : [Math.min(first, last), Math.max(first, last)]));
  const labels = drawn.map((row, at) => [(spans[at][0] + spans[at][1]) / 2, sparse ? row.tick : row.label]);
  const marks = sparse || drawn.length < 9 ? labels.filter((_, at) => at % Math.ceil(drawn.length / 8) === 0) : null;
  const tallest = Math.max(...drawn.map((row) => row.share));
  const { chart, x, y } = frame("The chance of each score", score, [spans[0][0] - 0.6, spans.at(-1)[1] + 0.6], tallest * 1.05, marks);
  for (const [at, row] of drawn.entries()) {
    const [left, right] = [x(spans[at][0] - 0.44), x(spans[at][1] + 0.44)];
    const place = { x: left, width: Math.max(right - left, 1) };
    const height = Math.max(y(0) - y(row.share), 1.5);
    const label = `${score} ${row.label}: ${row.chance}. This good or better: ${row.better}`;
    chart.append(
      svg(
        "g",
        { class: row.wins ? "bar wins" : "bar", "data-score": row.first, ...pressable(label, () => replay(row)) },
        svg("title", {}, label),
        svg("rect", { ...place, class: "reach", y: TOP, height: y(0) - TOP }),
        svg("rect", { ...place, y: y(0) - height, height, rx: 1.5 }),
      ),
    );
  }
  return chart;
}

export function curveChart({ title, axis, games, chances, band, even }) {
  const { chart, x, y } = frame(title, axis, [0, games.at(-1)], 1);
  const points = (heights) => heights.map((height, place) => `${x(games[place])},${y(height)}`);
  if (band) chart.append(svg("polygon", { class: "band", points: [...points(band[0]), ...points(band[1]).reverse()].join(" ") }));
  chart.append(svg("polyline", { class: "curve", points: points(chances).join(" "), "stroke-dasharray": even ? null : "5 4" }));
  if (even) {
    const [at, height, label] = even;
    chart.append(svg("circle", { class: "even", cx: x(at), cy: y(height), r: 5 }), svg("text", { class: "note", x: x(at) + 12, y: y(height) + 16 }, label));
  }
  return chart;
}

// A saved chart has no style sheet, so it takes its looks along.
export function saveChart(chart, name) {
  const copy = chart.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((shape, place) => {
    const looks = getComputedStyle(shape);
    for (const look of ["fill", "stroke", "stroke-width", "opacity", "font-size", "font-family"]) {
      copies[place].setAttribute(look, looks.getPropertyValue(look));
    }
  });
  copy.prepend(svg("rect", { width: WIDTH, height: HEIGHT, fill: getComputedStyle(chart.closest(".panel")).backgroundColor }));
  download(name, "image/svg+xml", new XMLSerializer().serializeToString(copy));
}
