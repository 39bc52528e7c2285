package job_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestALabelArrivesByEveryWayAndIsFound(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: runnertest.Nothing})
		longest := strings.Repeat("😀", 191)
		reqs, _, err := job.Decode(strings.NewReader(`{"type":"a","label":"App\\Jobs\\SendMail"}`))
		q.Must(err)
		q.add(reqs[0])
		tx, err := dbtest.Pool(t, q.Address).Begin()
		q.Must(err)
		q.Must(errors.Join(q.Jobs.EnqueueTx(t.Context(), tx, job.Request{Type: "a", Label: "in'tx?"}), tx.Commit()))
		q.Exec("INSERT INTO belfry_inbox (type, label) VALUES ('a', '" + longest + "cut'), ('a', NULL)")
		q.work()

		for i, want := range []string{`App\Jobs\SendMail`, "in'tx?", longest, ""} {
			equal(t, "label", want, q.get(int64(i+1)).Label)
		}
		found, err := q.Jobs.Count(t.Context(), job.Filter{Search: `jobs\sendmail`, SearchErrorsOnly: true})
		q.Must(err)
		equal(t, "found", 1, found)
		if _, err := q.Jobs.Enqueue(t.Context(), job.Request{Type: "a", Label: longest + "x"}); !errors.Is(err, job.ErrInvalid) {
			t.Errorf("a label of 192 characters: got %v", err)
		}
	})
}
