package views

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTheTimelinesAxisFollowsAClockChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	f := Frame{Zone: berlin}
	var p TimelinePage
	p.Start = time.Date(2026, time.October, 25, 0, 0, 0, 0, berlin)
	p.End = p.Start.AddDate(0, 0, 1)

	var got []string
	for _, tick := range f.ticks(scale(p.Window)) {
		got = append(got, tick.Format("15")+" "+scale(p.Window).at(tick))
	}

	want := []string{"00 0.00%", "03 16.00%", "06 28.00%", "09 40.00%", "12 52.00%", "15 64.00%", "18 76.00%", "21 88.00%"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("ticks (-want +got):\n%s", diff)
	}
	if words := f.windowWords(p.Window); !strings.HasSuffix(words, "that is 25 h.") {
		t.Errorf("the page says %q", words)
	}
}

func TestTasksAreGroupedByTheFirstPartThatDiffers(t *testing.T) {
	for names, want := range map[string]string{
		"a.x a.y b.x b.y.z c.x d":       "a b",
		"s.mail.a s.mail.b s.feed s.db": "s.mail",
		"s.a s.b":                       "",
	} {
		if got := strings.Join(newGrouping(strings.Fields(names)).groups, " "); got != want {
			t.Errorf("the groups of %s are %q, want %q", names, got, want)
		}
	}
}
