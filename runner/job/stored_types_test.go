package job_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestRegisterLeavesTheSettingsOfADefinedType(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Priority: new(5), MaxAttempts: 50, Action: runnertest.Nothing})
		older := queue{runnertest.Open(t, q.Address), t}

		q.Must(older.Jobs.Register(t.Context(),
			job.Type{Name: "a", MaxAttempts: 2, Action: runnertest.Nothing},
			job.Type{Name: "new", MaxAttempts: 3, Action: runnertest.Nothing}))

		for name, want := range map[string]string{"a": "5 50", "new": "100 3"} {
			j := q.get(older.add(job.Request{Type: name}))
			equal(t, "priority and attempts of "+name, want, fmt.Sprint(j.Priority, j.MaxAttempts))
		}
		equal(t, "started by who only registered", 0, older.work())
	})
}

func TestMistypedTypesGoAwayWithTheirJobs(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "mail", Action: runnertest.Nothing})
		rows := []string{"('no name', NULL)", "('mali', 'not JSON')"}
		for i := range 30 {
			rows = append(rows, fmt.Sprintf("('mail%d', NULL)", i))
		}
		q.Exec("INSERT INTO belfry_inbox (type, payload) VALUES " + strings.Join(rows, ", "))
		q.work()
		listed := func() int {
			stats, err := q.Jobs.Stats(t.Context())
			q.Must(err)
			return len(stats)
		}
		equal(t, "types", 33, listed())

		_, err := q.Jobs.Cancel(t.Context(), job.Filter{})
		q.Must(err)
		equal(t, "types after the cancel", 1, listed())
		equal(t, "cancelled jobs", 32, q.count(job.Cancelled))

		q.After(31 * 24 * time.Hour)
		stored, err := q.Node.Node().DB.ListJobTypes(t.Context())
		q.Must(err)
		equal(t, "types in the database after the retention", 1, len(stored))
	})
}
