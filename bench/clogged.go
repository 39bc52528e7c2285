package main

import (
	"context"
	"fmt"
)

// cloggedVsClean drains jobs beside over a million that cannot start, and on an
// empty database. It is the worse of many workers and of few, who claim more often.
func cloggedVsClean(ctx context.Context, s settings, e engine) (worse float64, err error) {
	shop, err := openShop(ctx, s, e)
	if err != nil {
		return 0, err
	}
	defer shop.close(&err)
	if err := shop.fillJobs(ctx, s.size(1000)); err != nil {
		return 0, err
	}
	if err := shop.fillBehindFailed(ctx, s.size(100_000)); err != nil {
		return 0, err
	}
	if err := shop.fillOutage(ctx, s.size(100)); err != nil {
		return 0, err
	}
	for _, l := range []load{manyWorkers, fewWorkers} {
		// A drain gives a rate, so the ratio of the times is the inverse.
		value, err := s.compare(ctx, "jobs/s",
			side{fmt.Sprint("clean_", e.name, "_", l.workers), drain{e, openBelfry, l}.rate},
			side{fmt.Sprint("clogged_", e.name, "_", l.workers), drain{reusing(shop.address), openBelfryInOutage, l}.rate})
		if err != nil {
			return 0, err
		}
		worse = max(worse, value)
	}
	return worse, nil
}
