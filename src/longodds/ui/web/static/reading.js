// Shows how a deck list was read, with a box beside each card for the group that it joins.

import { html, remark, textTable } from "./dom.js";

// In the address, each line is one group, as in "Land=Mountain;Forest".
const groupOf = (groups, card) => groups.split("\n").map((line) => line.split(/=(.*)/s)).find(([, cards]) => cards?.split(";").includes(card))?.[0];

export function groupsIn(reading) {
  const boxes = [...reading.querySelectorAll("input")].filter(({ value }) => value.trim());
  const groups = Map.groupBy(boxes, ({ value }) => value.replaceAll("=", " ").trim());
  return [...groups].map(([name, members]) => `${name}=${members.map(({ dataset }) => dataset.card).join(";")}`).join("\n");
}

export function readingOf({ cards, summary }, notices, groups) {
  const hasDetails = cards.some(({ details }) => details);
  const box = (name) => html("input", { value: groupOf(groups, name), "data-card": name, "aria-label": `group of ${name}`, autocomplete: "off" });
  const rows = cards.map(({ count, name, details }) => [count, name, box(name), ...(hasDetails ? [details] : [])]);
  return [
    html("strong", {}, `Read as ${summary}`),
    notices.map(remark),
    textTable([["copies", "card", "group", ...(hasDetails ? [""] : [])], ...rows]),
    remark("Cards that are given the same group, such as Land, count as one card of that name."),
  ];
}
