// Stopwatches that run inside the page. Times are in milliseconds.

/** From the start of navigation until a plot has been drawn. */
export async function firstPlot() {
  const drawn = () =>
    document.querySelector("piecework-explorer")?.shadowRoot?.querySelector("figure .title span")
      ?.textContent;
  while (!drawn()) await new Promise((resolve) => setTimeout(resolve, 5));
  return performance.now();
}

/** Moves the first control, and times the figures until all are complete. */
export async function moveControl() {
  const root = document.querySelector("piecework-explorer").shadowRoot;
  const control = [
    ...root.querySelectorAll("[data-path] :is([type=range], select, [type=checkbox])"),
  ].find((input) => input.checkVisibility());
  const figures = [...root.querySelectorAll("figure")];
  const times = { longestTask: 0 };
  const tasks = new PerformanceObserver((list) => {
    times.longestTask = Math.max(times.longestTask, ...list.getEntries().map((it) => it.duration));
  });
  tasks.observe({ type: "longtask" });
  const began = performance.now();
  const finished = new Promise((resolve) => {
    let hasResult = false;
    const look = () => {
      const now = performance.now() - began;
      // The result's event waits for a job's risk, which may come after its figures.
      hasResult ||= figures.some((figure) => figure.classList.contains("stale"));
      const isDrawn = (figure) => hasResult && !figure.classList.contains("stale");
      for (const figure of figures.filter(isDrawn)) times[figure.dataset.view] ??= now;
      if (figures.every(isDrawn)) times.drawn ??= now;
      if (hasResult && figures.every((figure) => figure.ariaBusy !== "true")) resolve(now);
    };
    new MutationObserver(look).observe(root, { attributes: true, subtree: true });
    const onResult = () => queueMicrotask(() => (hasResult = true));
    document.addEventListener("piecework-result", onResult, { once: true });
  });
  if (control.type === "range") {
    const [value, least, most] = [control.value, control.min, control.max].map(Number);
    control.value = value + (value > (least + most) / 2 ? -1 : 1) * Math.max(1, (most - least) / 8);
  } else if (control.type === "checkbox") control.checked = !control.checked;
  else control.selectedIndex = (control.selectedIndex + 1) % control.length;
  control.dispatchEvent(new Event(control.type === "range" ? "input" : "change"));
  times.complete = await finished;
  await new Promise((resolve) => setTimeout(resolve, 50));
  tasks.disconnect();
  return times;
}

/** Zooms and pans in turn, at every frame. Gives frames a second, and those with a new figure. */
export async function zoomAndPan(seconds) {
  const canvas = document.querySelector("piecework-explorer").shadowRoot.querySelector("canvas");
  const context = canvas.getContext("2d");
  const { left, width } = canvas.getBoundingClientRect();
  const turn = (wheel) =>
    canvas.dispatchEvent(new WheelEvent("wheel", { clientX: left + width / 2, ...wheel }));
  const counts = { drawn: 0, frames: 0 };
  let isNew = false;
  context.clearRect = (...parameters) => {
    CanvasRenderingContext2D.prototype.clearRect.apply(context, parameters);
    isNew = true;
  };
  const began = performance.now();
  for (let share = 0; share < 1; share = (performance.now() - began) / 1000 / seconds) {
    turn(counts.frames % 2 ? { deltaX: 20 } : { ctrlKey: true, deltaY: share < 0.5 ? -8 : 7 });
    await new Promise(requestAnimationFrame);
    counts.frames += 1;
    counts.drawn += Number(isNew);
    isNew = false;
  }
  return { drawn: counts.drawn / seconds, frames: counts.frames / seconds };
}

/** Plays the picture. Gives frames a second, and those with a new figure. */
export async function play(seconds) {
  const root = document.querySelector("piecework-explorer").shadowRoot;
  const context = root.querySelector("canvas").getContext("2d");
  const counts = { drawn: 0, frames: 0 };
  let isNew = false;
  context.clearRect = (...parameters) => {
    CanvasRenderingContext2D.prototype.clearRect.apply(context, parameters);
    isNew = true;
  };
  root.querySelector(".play").click();
  for (const began = performance.now(); performance.now() - began < seconds * 1000; ) {
    await new Promise(requestAnimationFrame);
    counts.frames += 1;
    counts.drawn += Number(isNew);
    isNew = false;
  }
  return { drawn: counts.drawn / seconds, frames: counts.frames / seconds };
}

/** The best of nine runs of the scenario at /million.json, as a sweep makes them. */
export async function millionPieces() {
  const source = `
    import start, { Source } from "${location.origin}/piecework.js";
    await start({ module_or_path: "${location.origin}/piecework_bg.wasm" });
    const text = await (await fetch("${location.origin}/million.json")).blob();
    const scenario = new Source(text);
    postMessage(Math.min(...Array.from({ length: 9 }, () => {
      const began = performance.now();
      scenario.measure("[]", "[]", 0);
      return performance.now() - began;
    })));`;
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(address, { type: "module" });
  return new Promise((resolve, reject) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => reject(new Error(event.message));
  });
}
