// Keeps a page current: fetches it again every data-refresh milliseconds and
// changes only the nodes that differ, so what the reader is doing survives.
// Elements are matched by id, or else by order. One with data-keep is left alone.
(() => {
  "use strict";

  // The action is part of it so that a focused "Cancel run" never turns into "Run again".
  const keyOf = (node) => [node.nodeName, ...["id", "name", "action"].map((name) => node.getAttribute?.(name))].join();

  function isSelected(node) {
    const selection = getSelection();
    return !selection.isCollapsed && selection.containsNode(node, true);
  }

  // A list with ticks holds still, or new rows would push them off the page.
  const isHeld = (element) => element.matches("[data-keep], [data-choices]:has(:checked)");

  function patch(node, fresh) {
    if (node.isEqualNode(fresh)) return;
    if (!(node instanceof Element)) {
      patchText(node, fresh.data);
    } else if (!isHeld(node)) {
      const following = node.matches("pre") && node.scrollHeight - node.scrollTop - node.clientHeight < 4;
      patchAttributes(node, fresh);
      patchChildren(node, fresh);
      if (following && !isSelected(node)) node.scrollTop = node.scrollHeight;
    }
  }

  function patchText(node, text) {
    if (text.startsWith(node.data)) node.appendData(text.slice(node.length));
    else if (!isSelected(node)) node.data = text;
  }

  // What was typed or ticked is not an attribute, but an open <details> is.
  function patchAttributes(element, fresh) {
    for (const name of element.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) element.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (element.getAttribute(name) !== value) element.setAttribute(name, value);
    }
  }

  function patchChildren(parent, fresh) {
    const spare = new Map();
    for (const node of parent.childNodes) {
      const key = keyOf(node);
      if (!spare.has(key)) spare.set(key, []);
      spare.get(key).push(node);
    }
    const pairs = [...fresh.childNodes].map((wanted) => [spare.get(keyOf(wanted))?.shift(), wanted]);
    const gone = [...spare.values()].flat();
    if (gone.some(isSelected)) return;

    // Removing first means that the nodes which stay need not be moved.
    for (const node of gone) node.remove();
    let next = parent.firstChild;
    for (const [node, wanted] of pairs) {
      if (node && node === next) next = next.nextSibling;
      else parent.insertBefore(node ?? wanted, next);
      if (node) patch(node, wanted);
    }
  }

  function show(page) {
    const focused = document.activeElement;
    const top = focused?.getBoundingClientRect().top;
    const pinned = scrollY > 0 && focused?.matches("main :is(input, select, a, button, summary)") && top >= 0 && top < innerHeight;
    document.title = page.title;
    patch(document.body, page.body);
    if (focused?.isConnected) {
      if (focused !== document.activeElement) focused.focus({ preventScroll: true });
      // The browser's own scroll anchoring may hold on to something else, and let the control in use slide away.
      const moved = focused.getBoundingClientRect().top - top;
      if (pinned && moved !== 0) scrollBy(0, moved);
    }
    document.dispatchEvent(new Event("belfry:refreshed"));
  }

  const roleAtLoad = document.body.dataset.role;

  // Returns why the page is out of date or has changed under the reader, or else "".
  async function refresh() {
    const response = await fetch(location.href, {
      headers: { "X-Belfry-Refresh": "1" },
      cache: "no-store",
      redirect: "manual",
      signal: AbortSignal.timeout(15000),
    });
    if (response.type === "opaqueredirect" || response.status === 401) return "You are signed out. Reload the page to sign in.";
    if (response.status === 403) return "Your role no longer lets you see this page, so it is not updated.";
    if (response.status === 404) return "This record is gone. The page shows it as it last was.";
    if (!response.ok) return "Belfry cannot update this page right now. Trying again.";
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // A click whose button moves between press and release would be lost.
    if (!pressed) show(page);
    const { role } = page.body.dataset;
    return role === roleAtLoad ? "" : `Your role is now ${role}, and the page has changed to match.`;
  }

  let timer;
  let fetching = false;
  let pressed = false;

  function schedule() {
    timer = setTimeout(round, Number(document.body.dataset.refresh));
  }

  async function round() {
    if (fetching || document.hidden) return;
    clearTimeout(timer);
    fetching = true;
    const problem = await refresh().catch(() => "Belfry is not answering, so this page may be out of date.");
    fetching = false;
    const stale = document.getElementById("stale");
    if (stale.textContent !== problem) stale.textContent = problem;
    schedule();
  }

  if (Number(document.body.dataset.refresh) > 0) {
    document.addEventListener("visibilitychange", round);
    for (const type of ["pointerdown", "pointerup", "pointercancel", "pointermove"]) {
      document.addEventListener(type, (event) => (pressed = event.buttons === 1), { passive: true });
    }
    schedule();
  }
})();
