// Chooses the cards on the table: a numbered deal or pasted ones, whichever was last touched.

import { NO_MOVES, read, write } from "./address.js";
import { button, field, form, html, valuesOf } from "./dom.js";

export const whichDeal = () => (read("cards") ? { cards: read("cards") } : { deal: read("deal") ?? "0" });

export function dealPanel(page, load, { withCards = true, more = [] } = {}) {
  function submit() {
    page.commit();
    if (!deal.value && !cards?.value) deal.value = 0;
    write({ cards: null, ...valuesOf(controls), ...NO_MOVES });
    load();
    scrollTo(0, 0);
  }
  function next() {
    deal.value = /^\d+$/.test(deal.value) ? BigInt(deal.value) + 1n : 0;
    if (cards) cards.value = "";
    submit();
  }
  const controls = form(
    submit,
    field("deal", "deal number", withCards && read("cards") ? "" : (read("deal") ?? "0")),
    withCards && field("cards", "or paste cards", read("cards"), { long: true, placeholder: "10H AS QD 2C …" }),
    more,
    html("button", { class: "quiet" }, "Deal"),
  );
  const { deal, cards } = controls.elements;
  if (cards) [deal.oninput, cards.oninput] = [() => (cards.value = ""), () => (deal.value = "")];
  controls.classList.add("panel");
  controls.onchange = ({ target }) => target.matches("select") && submit();
  return { element: controls, next: button("Next deal", next, { class: "quiet" }) };
}
