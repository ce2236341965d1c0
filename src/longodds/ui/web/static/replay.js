// Shows one game step by step, as the rule plays it or as the solver would win it.

import { NO_MOVES, read, table, write } from "./address.js";
import { clearFaults, lane, showFault, wasStopped } from "./api.js";
import { dealPanel, whichDeal } from "./deals.js";
import { button, faultLine, fill, html, remark, waiting } from "./dom.js";
import { playerField } from "./players.js";
import { stepper } from "./stepper.js";

function watch(page, task, more) {
  const [work, steps, deals] = [lane(), stepper(), dealPanel(page, load, { more })];
  const [summary, setting] = [html("p", { class: "verdict", id: "verdict", role: "status" }), html("p", { class: "setting" })];
  const [fault, notices] = [faultLine(), html("div")];
  const afresh = button("Solve from the deal", () => (write(NO_MOVES), load()), { class: "link" });

  async function load() {
    const isUnderWay = task === "solve" && Boolean(read("choices"));
    afresh.hidden = !isUnderWay;
    clearFaults();
    [notices, setting].forEach((element) => fill(element));
    fill(summary, waiting(task === "solve" ? "Searching" : "Dealing"));
    page.stage.hidden = false;
    steps.load({ steps: [] });
    try {
      const request = { ...table(), ...whichDeal(), player: read("player"), effort: read("effort"), choices: read("choices") };
      if (isUnderWay) Object.assign(request, { places: read("places"), by_hand: true });
      const replay = await work.ask(task, request, ({ notice }) => notice && notices.append(remark(notice)));
      fill(summary, `${replay.deal}. ${replay.verdict ?? replay.ending}`);
      fill(setting, replay.heading);
      steps.load(replay, replay.first);
    } catch (error) {
      if (!wasStopped(error)) page.stage.hidden = true;
      showFault(error, fault);
    }
  }

  const top = html("div", { class: "over" }, html("div", {}, summary, setting), deals.next);
  fill(page.stage, top, steps.table.element, html("div", { class: "told" }, steps.caption, afresh), steps.controls);
  fill(page.body, fault, notices, deals.element, steps.list);
  load();
  return () => (work.stop(), steps.pause());
}

export const replayView = (page) => watch(page, "replay", playerField(page.game, ["first", "random", "best", "learned", "lookahead"]));

export const solveView = (page) => watch(page, "solve", []);
