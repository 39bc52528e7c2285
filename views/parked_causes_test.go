package views

import (
	"strconv"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/runner/failure"
)

func TestThousandsOfCausesMakeAPageOfBoundedSize(t *testing.T) {
	groups := make([]failure.Group, 3000)
	for i := range groups {
		groups[i] = failure.Group{Queue: "orders", State: failure.Waiting, Cause: strconv.Itoa(i), Example: "no address", Count: 1}
	}
	var page strings.Builder
	if err := Parked(operator, ParkedPage{Groups: groups}).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	if rows := strings.Count(page.String(), `<tr id="cause-`); rows != 50 || !strings.Contains(page.String(), "50 largest causes") {
		t.Errorf("%d causes are listed, want 50 and a word of the rest", rows)
	}
}
