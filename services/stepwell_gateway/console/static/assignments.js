// The pages of assignments work without this script. It gives times in the browser's zone, and narrows a long list.
"use strict";

for (const time of document.querySelectorAll("time[datetime]")) {
  const parts = { day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit" };
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, { ...parts, timeZoneName: "short" });
}

// A form that has just been opened has its dates in UTC. They move to the browser's zone together with its menu.
function useOwnZone(form) {
  const [menu, zone] = [form.elements.zone, Intl.DateTimeFormat().resolvedOptions().timeZone];
  if (!zone || zone === "Etc/Unknown") return;
  for (const field of form.querySelectorAll("[type=datetime-local]:not([value=''])")) {
    const date = new Date(`${field.defaultValue}Z`);
    field.defaultValue = new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
  }
  const listed = Array.from(menu.options).find((option) => option.value === zone);
  const own = listed ?? menu.appendChild(new Option(zone, zone));
  for (const option of menu.options) option.defaultSelected = option === own;
}

document.querySelectorAll("form[data-in-utc]").forEach(useOwnZone);

for (const search of document.querySelectorAll("[data-narrows]")) {
  search.hidden = false;
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const words = search.value.trim().toLowerCase();
    for (const choice of document.getElementById(search.dataset.narrows).children) {
      choice.hidden = !choice.textContent.toLowerCase().includes(words) && !choice.control.checked;
    }
  });
}
