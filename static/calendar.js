
// Picks days on a task's calendar without loading the page. The form holds the pick.
(() => {
  "use strict";

  const fields = () => document.getElementById("run-options").elements;

  function markPick() {
    for (const day of document.querySelectorAll("[data-date]")) {
      const { date, through } = fields();
      const picked = date.value !== "" && day.dataset.date >= date.value && day.dataset.date <= (through.value || date.value);
      day.setAttribute("aria-current", picked);
    }
  }

  function pick(day) {
    const { date, through } = fields();
    if (!date.value || through.value) [date.value, through.value] = [day, ""];
    else if (date.value === day) date.value = "";
    else [date.value, through.value] = [date.value, day].sort();
    markPick();
  }

  // A range may end in another month.
  function carryPick(link) {
    const url = new URL(link.href);
    for (const name of ["date", "through"]) {
      if (fields()[name].value) url.searchParams.set(name, fields()[name].value);
      else url.searchParams.delete(name);
    }
    link.href = url;
  }

  document.addEventListener("click", (event) => {
    const month = event.target.closest("#calendar:has(form) .months a");
    if (month) carryPick(month);
    const day = event.target.closest("[data-date]");
    if (!day || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    pick(day.dataset.date);
  });
  document.addEventListener("input", markPick);
  document.addEventListener("belfry:refreshed", markPick);
  addEventListener("pageshow", markPick);
})();
