package job_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
)

// pendingPage goes through the text of its position, as a URL does.
func (q queue) pendingPage(after string, size int) (ids []int64, next string) {
	q.t.Helper()
	from, err := job.ParsePosition(after)
	q.Must(err)
	jobs, position, err := q.Jobs.Page(q.t.Context(), job.Filter{Status: job.Pending}, from, size)
	q.Must(err)
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	return ids, position.String()
}

func TestPendingJobsAreListedInTheOrderInWhichTheyStart(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: runnertest.Nothing}, job.Type{Name: "b", Action: runnertest.Nothing})
		random := rand.New(rand.NewPCG(1, 0))
		now := q.Clock.Now()
		reqs := make([]job.Request, 80)
		for i := range reqs {
			reqs[i] = job.Request{
				Type:        []string{"a", "b"}[random.IntN(2)],
				Priority:    new([]int{0, 1, 100, 255}[random.IntN(4)]),
				ScheduledAt: now.Add(time.Duration(random.IntN(5)-2) * time.Hour),
			}
		}
		want, err := q.Jobs.Enqueue(t.Context(), reqs...)
		q.Must(err)
		slices.SortStableFunc(want, func(x, y int64) int {
			a, b := reqs[x-1], reqs[y-1]
			return cmp.Or(
				cmp.Compare(max(a.ScheduledAt.Sub(now), 0), max(b.ScheduledAt.Sub(now), 0)),
				cmp.Compare(*a.Priority, *b.Priority),
				a.ScheduledAt.Compare(b.ScheduledAt))
		})

		for _, size := range []int{1, 7, 100} {
			got, next := q.pendingPage("", size)
			for next != "" {
				var page []int64
				page, next = q.pendingPage(next, size)
				got = append(got, page...)
			}
			equal(t, fmt.Sprint("pages of ", size), want, got)
		}
	})
}

func TestAPositionStaysWhenItsJobMovesAndTimePasses(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		failing := refusing
		failing.MaxAttempts = 2
		failing.Backoff = []time.Duration{24 * time.Hour}
		q.define(failing)
		moving := q.add(job.Request{Type: "mail"})
		due := q.add(job.Request{Type: "mail"})
		urgent := q.add(job.Request{Type: "mail", Priority: new(0), Delay: time.Minute})
		first, next := q.pendingPage("", 1)
		equal(t, "first page", []int64{moving}, first)

		_, err := q.Jobs.Work(t.Context(), 1)
		q.Must(err)
		q.Clock.Advance(time.Minute)

		rest, _ := q.pendingPage(next, 10)
		equal(t, "the rest", []int64{due, urgent, moving}, rest)
	})
}

func TestParsePositionRefusesOtherText(t *testing.T) {
	for _, text := range []string{
		"x", "0", "-1", "1.2", "1.2.3.4", "1.-2.3", "1.9223372036854775807.3", "1.2.9007199254740992",
	} {
		if _, err := job.ParsePosition(text); !errors.Is(err, job.ErrBadPosition) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
