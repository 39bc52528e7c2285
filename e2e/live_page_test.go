package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/playwright-community/playwright-go"
)

// A scroll is how far a pane of output is from its top and from its end, in pixels.
type scroll struct{ Top, End int }

// outputScroll measures the page's first pane of output.
func (b *tab) outputScroll() scroll {
	b.node.t.Helper()
	check(b.node.t, b.page.WaitForLoadState())
	return evaluate[scroll](b, `(() => {
		const pane = document.querySelector("[aria-label^=Output]");
		return { Top: Math.round(pane.scrollTop), End: Math.round(pane.scrollHeight - pane.scrollTop - pane.clientHeight) };
	})()`)
}

func (b *tab) wantEndOfOutput(when string) {
	b.node.t.Helper()
	if at := b.outputScroll(); at.Top == 0 || at.End > 1 {
		b.node.t.Errorf("%s the output is at %+v, want its end", when, at)
	}
}

func TestOutputOpensAtItsEndAndFollowsIt(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	gates := []gate{s.newGate("a"), s.newGate("b"), s.newGate("c"), s.newGate("d")}
	s.write("print.sh", `sh a.sh; seq 300; echo part A; sh b.sh; seq 300; echo part B
sh c.sh; seq 300; echo part C; sh d.sh; seq 300; echo part D; exit 1`)
	s.configure(`
tasks: {feed: {command: sh print.sh}}
jobs: {mail: {command: seq 300; exit 1, max_attempts: 2, backoff: 10ms}}`)
	n := s.serve()
	s.enqueue("mail", "{}")
	b := n.signIn()
	printPart := func(i int) {
		t.Helper()
		gates[i].open()
		check(t, expect.Locator(b.named("group", "Output")).ToContainText("part "+string(rune('A'+i))))
	}

	b.visit("/tasks/feed")
	b.press("Run now")
	b.see("No output yet")
	printPart(0)
	b.wantEndOfOutput("when it first appears")
	b.visit("/runs/1")
	b.wantEndOfOutput("on opening a live run")
	printPart(1)
	b.wantEndOfOutput("after more lines")

	evaluate[int](b, `document.querySelector("[aria-label=Output]").scrollTop = 200`)
	printPart(2)
	if at := b.outputScroll(); at.Top != 200 {
		t.Errorf("the reader scrolled up to 200 px, and the output is at %+v", at)
	}
	evaluate[int](b, `document.querySelector("[aria-label=Output]").scrollTop = 1e6`)
	printPart(3)
	b.see("Run again")
	b.wantEndOfOutput("once the reader is back at the end")
	b.visit("/runs/1")
	b.wantEndOfOutput("on opening a failed run")
	if evaluate[bool](b, `document.querySelector("[aria-label=Output]").getBoundingClientRect().bottom > innerHeight`) {
		t.Error("the end of the output is below the window")
	}

	n.awaitJob("type=mail", "the job to fail", func(j job) bool { return j.Status == "failed" })
	b.visit("/jobs/1")
	b.click(b.main().Locator("summary", playwright.LocatorLocatorOptions{HasText: "Output"}))
	b.refresh()
	b.wantEndOfOutput("on unfolding an earlier attempt")
}

func TestAnOpenPageSaysThatItsUserLostTheRole(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	s.configure("tasks: {feed: {command: 'true'}}")
	n := s.serve()
	boss := n.signIn()
	boss.visit("/users")
	boss.fill("Username", "प्रिया")
	boss.fill("Password", s.password)
	boss.press("Add user")
	boss.told("Added प्रिया")
	setRole := func(role string) {
		t.Helper()
		boss.visit("/users/2")
		check(t, boss.page.Locator("[type=radio][value="+role+"]").Check())
		boss.press("Change role")
		boss.told("is now " + role)
	}
	setRole("operator")

	b := n.newTab(playwright.BrowserNewPageOptions{})
	b.visit("/audit")
	b.fill("Username", "प्रिया")
	b.fill("Password", s.password)
	b.press("Sign in")
	b.see("Audit log")
	setRole("viewer")
	evaluate[bool](b, `document.dispatchEvent(new Event("visibilitychange"))`)
	b.told("Your role no longer lets you see this page")

	setRole("operator")
	b.refresh()
	check(t, expect.Locator(b.main()).Not().ToContainText("Your role"))

	b.visit("/tasks/feed")
	setRole("viewer")
	b.refresh()
	b.told("Your role is now viewer")
	check(t, expect.Locator(b.named("button", "Run now")).ToHaveCount(0))

	// The browser logs each refused update.
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problems = slices.DeleteFunc(b.problems, func(p string) bool { return strings.Contains(p, "status of 403") })
}
