package e2e

import (
	"testing"
)

// refresh has the page fetch itself now, as it does when its tab comes to the front, and waits for the result.
// It takes two rounds, since one may have been under way.
func (b *tab) refresh() {
	b.node.t.Helper()
	check(b.node.t, b.page.WaitForLoadState())
	for range 2 {
		if !evaluate[bool](b, `new Promise((resolve) => {
			document.addEventListener("belfry:refreshed", () => resolve(true), { once: true });
			document.dispatchEvent(new Event("visibilitychange"));
			setTimeout(resolve, 30000, false);
		})`) {
			b.node.t.Fatal("the page did not refresh")
		}
	}
}

func TestRefreshKeepsWhatTheReaderIsDoing(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	shop, _ := newDeskShop(s)
	n := s.serve()
	b := n.signIn()
	check(t, b.page.SetViewportSize(wide, 300))

	b.visit("/tasks/greet")
	word := b.page.GetByLabel("word")
	check(t, word.Fill("ac"))
	check(t, word.Press("ArrowLeft"))
	const place = "Math.round(document.activeElement.getBoundingClientRect().top)"
	before := evaluate[int](b, place)
	if evaluate[float64](b, "scrollY") == 0 {
		t.Fatal("the page is too short to scroll")
	}
	n.trigger("greet").want(t, 500, "error exit_1")
	check(t, expect.Locator(b.bell(1)).ToBeAttached()) // by the page's own timer
	b.see("greet failed")
	if after := evaluate[int](b, place); after < before-1 || after > before+1 {
		t.Errorf("the focused field moved from %d px to %d px", before, after)
	}
	check(t, b.page.Keyboard().Type("b"))
	check(t, expect.Locator(word).ToHaveValue("abc"))

	n.trigger("mail").want(t, 200, "ok")
	b.visit("/parked")
	box := b.named("checkbox", "Select item 102")
	check(t, box.Check())
	shop.exec("INSERT INTO orders VALUES (105, ?, 0)", badAddress)
	n.trigger("mail").want(t, 200, "ok")
	b.refresh()
	b.see("5 items", "1 selected")
	check(t, expect.Locator(box).ToBeChecked())
	check(t, expect.Locator(box).ToBeFocused())
	check(t, box.Uncheck())
	b.refresh()
	check(t, expect.Locator(b.named("link", "105")).ToBeVisible())
	check(t, expect.Locator(box).ToBeFocused())
}
