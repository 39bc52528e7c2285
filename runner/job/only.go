package job

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
)

// EnqueueOnly is [Queue.Enqueue] for a caller who may know only of the types that match a pattern,
// such as shop_a.*. Any other type is unknown. An order key spans types, so it must match the
// pattern too, up to its first colon. The empty pattern allows everything.
//
// Deprecated: This is wiring for limited tokens. Use [Queue.Enqueue].
func (q *Queue) EnqueueOnly(ctx context.Context, only string, reqs ...Request) (ids []int64, err error) {
	b, err := q.checkWithin(ctx, naming.Scope(only), reqs)
	if err != nil {
		return nil, err
	}
	err = q.writeBatch(ctx, b, func(b batch) (err error) {
		ids, err = b.insert(ctx)
		return err
	})
	return ids, err
}

// typesWithin also leaves out a former name whose jobs now go to a type outside the scope.
func typesWithin(only naming.Scope, types map[string]db.BelfryJobType) map[string]db.BelfryJobType {
	maps.DeleteFunc(types, func(name string, row db.BelfryJobType) bool { return !only.Has(name) || !only.Has(row.Name) })
	return types
}

// checkOrderKeyWithin keeps a request from holding up the jobs outside a scope, and from finding out about them by its wait.
func (r Request) checkOrderKeyWithin(only naming.Scope) error {
	name, _, _ := strings.Cut(r.OrderKey, ":")
	if r.OrderKey == "" || only.Has(name) {
		return nil
	}
	return fmt.Errorf("order_key must match %s up to its first colon, such as %.200q", only, r.Type+":"+r.OrderKey)
}

func (c *cursor) allowsType(id int64) bool {
	return slices.ContainsFunc(c.types, func(t db.BelfryJobType) bool { return t.ID == id })
}

// hideWaitsForOthers clears WaitsFor where it is a job outside the filter's scope.
func (c *cursor) hideWaitsForOthers(ctx context.Context, jobs []Job) error {
	only := naming.Scope(c.filter.Only)
	if !only.IsLimited() || !slices.ContainsFunc(jobs, func(job Job) bool { return job.WaitsFor != 0 }) {
		return nil
	}
	types, err := c.db.ListJobTypes(ctx)
	if err != nil {
		return err
	}
	ownTypes := map[int64]bool{}
	for _, t := range types {
		ownTypes[t.ID] = only.Has(t.Name)
	}
	for i, job := range jobs {
		if job.WaitsFor == 0 {
			continue
		}
		first, err := c.db.GetJobRow(ctx, job.WaitsFor)
		if ignoreNoRows(err) != nil {
			return err
		}
		if !ownTypes[first.TypeID] {
			jobs[i].WaitsFor = 0
		}
	}
	return nil
}
