package e2e

import (
	"os"
	"testing"
	"time"

	"github.com/playwright-community/playwright-go"
)

func TestWatchingAndCancellingARunFromAnotherNode(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		first := s.newGate("first")
		second := s.newGate("second")
		s.configure(`
tasks:
  shop.feed:
    command: 'echo "part $((0+1))"; sh first.sh; echo "part $((1+1))"; sh second.sh; echo "part $((2+1))"'
`)
		worker := s.serve()
		b := s.serve().signIn()
		answer := worker.triggerAside("shop.feed")

		b.visit("/runs/" + first.awaitRun(1))
		b.see("Running", "part 1")
		check(t, expect.Locator(b.main()).Not().ToContainText("part 2"))
		first.open()
		second.awaitRun(1)
		b.see("Running", "part 2")

		b.press("Cancel run")
		b.see("Cancelled", "cancelled by admin", "part 2")
		check(t, expect.Locator(b.main()).Not().ToContainText("part 3"))
		(<-answer).want(t, 500, "error cancelled")
	})
}

func TestBackfillingAGapFromTheCalendar(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		hold := s.newGate("hold")
		hold.open()
		s.configure(`
tasks:
  shop.commission:
    command: 'sh hold.sh; test ! -e "broken-$BELFRY_DATE" || { echo "no rates" >&2; exit 1; }; echo "$BELFRY_DATE" >> paid'
    once_per_date: success
    dates: yesterday
`)
		for _, date := range []string{"2024-02-27", "2024-03-02"} {
			s.belfry("run", "shop.commission", "--date", date).want(t, 0)
		}
		s.write("broken-2024-02-29", "")
		hold.close()
		b := s.serve().signIn()
		day := func(date, status string) playwright.Locator {
			day, err := time.Parse(time.DateOnly, date)
			check(t, err)
			name := day.Format("Monday 2 January") + status
			return b.main().GetByRole("link", playwright.LocatorGetByRoleOptions{Name: name, Exact: new(true)})
		}

		b.visit("/tasks/shop.commission?month=2024-03")
		b.click(day("2024-03-02", ": Done"))
		b.click(b.link("Previous month"))
		b.see("February 2024")
		check(t, b.page.WaitForLoadState())
		b.click(day("2024-02-28", ""))
		check(t, expect.Locator(b.page.GetByLabel("Through")).ToHaveValue("2024-03-02"))
		check(t, expect.Locator(day("2024-02-29", "")).ToHaveAttribute("aria-current", "true"))
		b.press("Start the run")
		b.see("is running, with 4 days left", "0 of 4 days")
		hold.open()
		b.see("3 days left: 2024-02-29 to 2024-03-02", "no rates")
		check(t, expect.Locator(day("2024-02-29", ": Failed")).ToBeVisible())

		check(t, os.Remove(s.path("broken-2024-02-29")))
		b.visit("/")
		b.press("Resume: shop.commission, 2024-02-28 to 2024-03-02")
		b.see("No task needs attention")
		wantSet(t, "dates paid", s.lines("paid"), "2024-02-27", "2024-02-28", "2024-02-29", "2024-03-01", "2024-03-02")
	})
}
