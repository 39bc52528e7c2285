package e2e

import (
	"testing"
	"time"
)

func TestTheRunFormKeepsItsValuesAndAsksBeforeAnEarlyDay(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	s.configure(`
tasks:
  pay:
    command: 'echo "$BELFRY_DATE $BELFRY_PARAM_SHOP" >> paid'
    schedule: "30 3 * * *"
    once_per_date: success
    params: {shop: {default: "1", pattern: '\d+'}}
`)
	b := s.serve().signIn()
	// Two days ahead, the day is in the future also if midnight passes during the test.
	early := time.Now().UTC().AddDate(0, 0, 2).Format(time.DateOnly)
	b.visit("/tasks/pay")
	check(t, b.named("textbox", "Date").Fill(early))
	check(t, b.named("textbox", "shop").Fill("seven"))
	b.press("Start the run")
	b.told("does not match")
	check(t, expect.Locator(b.named("textbox", "shop")).ToHaveValue("seven"))

	check(t, b.named("textbox", "shop").Fill("7"))
	b.press("Start the run")
	b.see("Run "+early+" early?", "03:30 UTC will be skipped")
	check(t, b.page.WaitForLoadState())
	b.press("Run it now")
	b.told("pay")

	_, err := b.page.GoBack()
	check(t, err)
	b.see("Business dates")
	b.node.awaitEnd("1")
	wantText(t, "what was paid", s.lines("paid")[0], early+" 7")
}
