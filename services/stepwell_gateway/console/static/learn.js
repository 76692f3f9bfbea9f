// The learner's pages work without this script. It runs the clock, keeps a reply that is not sent yet, and gives times
// in the browser's zone.
"use strict";

for (const time of document.querySelectorAll("time[datetime]")) {
  const date = new Date(time.dateTime);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const parts = { weekday: "short", day: "numeric", month: "short", year, hour: "numeric", minute: "2-digit" };
  time.textContent = date.toLocaleString(undefined, parts);
}

// What is too wide for the screen scrolls by itself, and the keyboard must be able to scroll it.
const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) if (target.scrollWidth > target.clientWidth + 1) target.tabIndex = 0;
});
for (const part of document.querySelectorAll(".rich, .rich pre, .talk > li")) widths.observe(part);

// A page opens with the focus on what is new. Typing there goes to the field.
document.getElementById("now")?.addEventListener("keydown", (event) => {
  if (event.target !== event.currentTarget || !/^\S$/u.test(event.key) || event.ctrlKey || event.metaKey) return;
  document.querySelector("form[data-draft] input:not([type])")?.focus();
});

function keepDraft(form) {
  const fields = form.querySelectorAll("input:not([type=hidden]), select");
  const isTicked = (field) => field.type === "radio" || field.type === "checkbox";
  const question = `${location.pathname} ${form.dataset.draft}`;
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (draft?.question === question) {
    fields.forEach((field, place) => (field[isTicked(field) ? "checked" : "value"] = draft.values[place]));
  }
  form.addEventListener("input", () => {
    const values = Array.from(fields, (field) => (isTicked(field) ? field.checked : field.value));
    sessionStorage.setItem("draft", JSON.stringify({ question, values }));
  });
}

try {
  document.querySelectorAll("form[data-draft]").forEach(keepDraft);
} catch (error) {
  // A frame that is denied cookies is denied storage too.
  if (error.name !== "SecurityError") throw error;
}

// The server keeps the time. This counts from what it last said, on a clock that the device's settings do not move.
function runClock(clock) {
  const WARNINGS = [60, 300, 600];
  const [timer, announcer] = [clock.querySelector("[role=timer]"), document.getElementById("announcer")];
  const two = (number) => String(number).padStart(2, "0");
  const skew = () => Date.now() - performance.now();
  let before = Number(clock.dataset.left);
  let end = performance.getEntriesByType("navigation")[0].responseStart + 1000 * before;
  let [knownSkew, isStale] = [skew(), false];

  async function ask() {
    const reply = await fetch(clock.dataset.ask, { signal: AbortSignal.timeout(10000) });
    if (reply.status >= 500 || reply.status === 429) throw new Error("The server is busy.");
    const left = reply.ok ? (await reply.json()).seconds : null;
    [end, knownSkew, isStale] = [performance.now() + 1000 * left, skew(), false];
    return left;
  }

  function show(left) {
    const [hours, minutes] = [Math.floor(left / 3600), Math.floor(left / 60) % 60];
    timer.textContent = `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(left % 60)}`;
    clock.classList.toggle("low", left <= WARNINGS[0]);
    if (left <= clock.dataset.showFrom) clock.hidden = false;
    if (left && WARNINGS.some((warning) => left <= warning && warning < before)) {
      announcer.textContent = `${Math.ceil(left / 60)} minute${left > 60 ? "s" : ""} left.`;
    }
    before = left;
  }

  async function tick() {
    const left = Math.max(Math.ceil((end - performance.now()) / 1000), 0);
    show(left);
    // At zero, the teacher may have given more time. And a device that slept has lost count.
    const mustAsk = !left || isStale || Math.abs(skew() - knownSkew) > 2000;
    if (!mustAsk || document.querySelector("[aria-busy]")) return setTimeout(tick, 250);
    const answer = await ask().catch(() => undefined);
    if (answer === null) return location.replace(location.pathname);
    setTimeout(tick, answer ? 0 : 1000);
  }

  document.addEventListener("visibilitychange", () => (isStale = !document.hidden));
  tick();
}

document.querySelectorAll("[data-left]").forEach(runClock);
