// What pages_test.go asks of a page.

// A hidden page does not refresh, so it holds still while it is inspected.
Object.defineProperty(document, "hidden", { value: true });

window.inspect = {
  // Unfolds the page and tells what is on it.
  survey() {
    for (const details of document.querySelectorAll("details")) details.open = true;
    const part = (e) => [e.tagName, e.getAttribute("class"), e.getAttribute("data-tone")].join();
    return {
      links: [...document.querySelectorAll("a[href]")].map((a) => new URL(a.getAttribute("href"), location).href),
      parts: [...new Set([...document.body.querySelectorAll("*")].map(part))],
      text: document.body.innerText,
      injected: document.querySelectorAll("[data-raw]").length,
    };
  },

  // Only these rules answer differently in another theme or width.
  violationsOfLook: () =>
    inspect.violations(["color-contrast", "link-in-text-block", "scrollable-region-focusable", "link-name", "button-name"]),

  async violations(runOnly) {
    await Promise.allSettled(document.getAnimations().filter((a) => a instanceof CSSTransition).map((a) => a.finished));
    const { violations } = await axe.run({ ...(runOnly && { runOnly }), resultTypes: ["violations"], preload: false });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id} (${nodes.length}), as in ${nodes[0].html.slice(0, 200)}\n${nodes[0].failureSummary}`);
  },

  // Text may pass the window's edge only in a box that scrolls, ends in an ellipsis or is only for screen readers.
  overflows() {
    const { scrollWidth, clientWidth } = document.documentElement;
    const found = scrollWidth > clientWidth ? [`the page is ${scrollWidth} px wide`] : [];
    const isContained = (element) => {
      if (element === document.body) return false;
      const { overflowX, textOverflow, opacity, clipPath } = getComputedStyle(element);
      const contains = overflowX === "auto" || textOverflow === "ellipsis" || opacity === "0" || clipPath !== "none";
      return contains || isContained(element.parentElement);
    };
    const range = new Range();
    for (const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
      const parent = texts.currentNode.parentElement;
      range.selectNode(texts.currentNode);
      if (range.getBoundingClientRect().right > clientWidth && !isContained(parent)) found.push(parent.outerHTML.slice(0, 160));
    }
    return found.slice(0, 4);
  },
};
