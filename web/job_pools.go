package web

import (
	"context"
	"slices"

	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/pool"
)

// downPools names, by job type, each pool that is down on some node.
func (s *server) downPools(ctx context.Context, types []job.Stats) (map[string]string, error) {
	reports, err := s.runner.Pools(ctx)
	if err != nil {
		return nil, err
	}
	down := map[string]string{}
	for _, stats := range types {
		t, _ := s.runner.Jobs.Type(stats.Type)
		var used *pool.Pool
		switch a := t.Action.(type) {
		case *pool.Pool:
			used = a
		case pool.Checked:
			used = a.Pool
		default:
			continue
		}
		isDown := func(r pool.Report) bool { return r.Down != "" && r.Name == used.Status().Name }
		if i := slices.IndexFunc(reports, isDown); i >= 0 {
			down[stats.Type] = reports[i].Name
		}
	}
	return down, nil
}
