// Opens each pane of output at its end, where the news or the error is. refresh.js
// then keeps it there, until the reader scrolls up.
(() => {
  "use strict";

  const opened = new WeakSet();

  function showEnds() {
    // A pane in a closed <details> cannot scroll yet.
    for (const pane of document.querySelectorAll("[data-output]:not(details:not([open]) *)")) {
      if (opened.has(pane)) continue;
      opened.add(pane);
      pane.scrollTop = pane.scrollHeight;
    }
  }

  document.addEventListener("belfry:refreshed", showEnds);
  document.addEventListener("toggle", showEnds, { capture: true });
  showEnds();
})();
