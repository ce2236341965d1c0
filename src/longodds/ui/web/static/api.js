// Asking the server. A task streams events, and ends with a result or an error.

export async function ask(task, request, { signal, onEvent } = {}) {
  const response = await fetch(`api/${task}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    signal,
  });
  if (!response.ok) throw new Error((await response.json()).error);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  let last = { error: "the server stopped" };
  for (let piece; !(piece = await reader.read()).done; ) {
    const lines = (text + piece.value).split("\n");
    text = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if ("result" in event || "error" in event) last = event;
      else onEvent?.(event);
    }
  }
  if ("error" in last) throw new Error(last.error);
  return last.result;
}

// One job at a time: starting another, or stopping, hangs up, which ends it on the server.
export function lane() {
  let controller;
  return {
    stop: () => controller?.abort(),
    ask(task, request, onEvent) {
      controller?.abort();
      controller = new AbortController();
      return ask(task, request, { signal: controller.signal, onEvent });
    },
  };
}

export function clearFaults(scope) {
  scope.querySelectorAll(".fault").forEach((fault) => (fault.textContent = ""));
  scope.querySelectorAll("[aria-invalid]").forEach((control) => control.removeAttribute("aria-invalid"));
}

// Put an error beside the control that it names first, or else in `fallback`.
export function showFault(error, fallback, scope = document) {
  if (error.name === "AbortError") return;
  const words = /, line \d/.test(error.message) ? [] : error.message.toLowerCase().split(/\W+/);
  const controls = [...scope.querySelectorAll(".field [name]")];
  const control = words.map((word) => controls.find((one) => one.name.replace(/^o\./, "") === word)).find(Boolean);
  control?.setAttribute("aria-invalid", "true");
  (control?.closest(".field").querySelector(".fault") ?? fallback).textContent = error.message;
}
