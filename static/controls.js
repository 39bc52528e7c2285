
// Conveniences for forms, all of which also work without them.
(() => {
  "use strict";

  const choicesIn = (list) => [...list.querySelectorAll("[data-choice]")];

  function countChoices() {
    for (const list of document.querySelectorAll("[data-choices]:has([data-choose-all])")) {
      const boxes = choicesIn(list);
      const ticked = boxes.filter((box) => box.checked).length;
      const all = list.querySelector("[data-choose-all]");
      all.checked = ticked > 0 && ticked === boxes.length;
      all.indeterminate = ticked > 0 && !all.checked;
      const label = list.querySelector("[data-chosen]");
      const text = ticked > 0 ? `${ticked} selected` : "";
      if (label.textContent !== text) label.textContent = text;
      for (const button of all.form.querySelectorAll("button")) button.disabled = ticked === 0;
    }
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-choose-all]")) {
      for (const box of choicesIn(target.closest("[data-choices]"))) box.checked = target.checked;
    }
    countChoices();
  });
  document.addEventListener("belfry:refreshed", countChoices);

  // A double click on Run now would start a run and then report it as already running.
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.hasAttribute("aria-busy")) return event.preventDefault();
    form.setAttribute("aria-busy", "true");
    setTimeout(() => form.removeAttribute("aria-busy"), 2000);
  });

  // Opening an unread notification marks it as read on the way.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-opens]");
    const form = link?.closest("li").querySelector("form");
    if (!form || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    form.elements.back.value = link.dataset.opens;
    form.requestSubmit();
  });

  // A page that answers a POST takes the address of one that Back and Reload can fetch without posting again.
  const address = document.querySelector("[data-address]")?.dataset.address;
  if (address) history.replaceState(null, "", address);

  addEventListener("pageshow", countChoices);
})();
