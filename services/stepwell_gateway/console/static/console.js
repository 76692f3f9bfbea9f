// Every page works without this script. It shows that a form is at work, and spares some reloads.
"use strict";

addEventListener("submit", (event) => {
  // After a download the page stays, and nothing would end the sign.
  if ("download" in event.target.dataset) return;
  if (event.target.method === "post") (event.submitter ?? event.target).setAttribute("aria-busy", "true");
});

addEventListener("pageshow", () => {
  for (const busy of document.querySelectorAll("[aria-busy]")) busy.removeAttribute("aria-busy");
});

// Only the parts marked `data-live` are replaced, so the focus stays. When they are gone, the work has ended.
async function follow() {
  const reply = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (reply && reply.status < 500 && reply.status !== 429) {
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.querySelector(`#${part.id}[data-live]`);
      if (!next) return location.reload();
      if (next.innerHTML !== part.innerHTML && !part.contains(document.activeElement)) {
        part.replaceChildren(...next.childNodes);
      }
    }
  }
  setTimeout(follow, 1500);
}

if (document.querySelector("[data-live]")) setTimeout(follow, 1000);

// On a small screen the menu scrolls, and must show where the reader is.
const here = document.querySelector(".sections [aria-current]");
if (here) {
  const menu = here.parentElement;
  menu.scrollTo(here.offsetLeft - (menu.clientWidth - here.offsetWidth) / 2, here.offsetTop - menu.clientHeight / 2);
}

// The server keeps a test's time. This only counts it down, and fetches the result when it has run out.
const timer = document.querySelector("[data-seconds]");
if (timer) {
  const end = Date.now() + 1000 * Math.max(timer.dataset.seconds, 1);
  const two = (number) => String(number).padStart(2, "0");
  const ticking = setInterval(() => {
    const left = Math.max(Math.ceil((end - Date.now()) / 1000), 0);
    const [hours, minutes] = [Math.floor(left / 3600), Math.floor(left / 60) % 60];
    timer.textContent = `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(left % 60)}`;
    if (left || document.querySelector("[aria-busy]")) return;
    clearInterval(ticking);
    location.replace(location.pathname);
  }, 250);
}

// A form marked `data-in-place` keeps its chosen files: only the part that it names is replaced by the reply's.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.inPlace) return;
  event.preventDefault();
  const part = document.getElementById(form.dataset.inPlace);
  const reply = await fetch(form.action, { method: "POST", body: new FormData(form, submitter) }).catch(() => null);
  if (reply?.redirected) return location.assign(reply.url);
  const fresh = new DOMParser().parseFromString(reply ? await reply.text() : "", "text/html");
  const next = fresh.getElementById(part.id) ?? fresh.querySelector("main");
  submitter?.removeAttribute("aria-busy");
  part.replaceChildren(...(next?.childNodes ?? ["The files could not be sent. Choose them again."]));
  part.focus();
});

// What was said of some files and choices does not hold for others.
addEventListener("change", ({ target }) => {
  if (!target.form?.dataset.inPlace) return;
  const part = document.getElementById(target.form.dataset.inPlace);
  if (target.type === "file") part.replaceChildren();
  for (const stale of part.querySelectorAll("[data-until-changed]")) stale.remove();
});
