package job_test

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// beforeClaims is a database that calls a function before it reads the claims.
type beforeClaims struct {
	*sql.DB
	call func()
}

func (b beforeClaims) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if strings.Contains(query, "belfry_job_claims") {
		b.call()
	}
	return b.DB.QueryContext(ctx, query, args...)
}

func TestAJobThatFailsWhileItIsReadHasItsError(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		refused := action.Outcome{Status: action.Failed, Permanent: true, Code: "refused", Message: "no such order"}
		q.define(job.Type{Name: "a", Action: answering(refused)})
		id := q.add(job.Request{Type: "a"})
		types, err := q.Node.Node().DB.ListJobTypes(t.Context())
		q.Must(err)
		database := beforeClaims{dbtest.Pool(t, q.Address), sync.OnceFunc(func() { q.work() })}

		jobs, err := job.Load(t.Context(), db.New(database), types, []int64{id})

		q.Must(err)
		equal(t, "job", "failed refused no such order", fmt.Sprint(jobs[0].Status, " ", jobs[0].Code, " ", jobs[0].LastError))
	})
}
