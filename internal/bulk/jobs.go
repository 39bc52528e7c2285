package bulk

import (
	"context"
	"slices"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/runner/job"
)

// Statuses has those of the jobs that each verb applies to. Pending comes first:
// a job that is cancelled early has the least time to start.
var Statuses = map[Verb][]job.Status{
	RetryJobs:  {job.Pending, job.Failed, job.Cancelled},
	CancelJobs: {job.Pending, job.Processing, job.Failed},
}

// OnJobs is a request for RetryJobs or CancelJobs.
func OnJobs(verb Verb, f job.Filter) Request {
	return Request{
		Verb:   verb,
		All:    f.IDs == nil || f.Search != "",
		Filter: audit.RecordFilter{Group: f.Type, Status: string(f.Status), Cause: f.Cause, Search: f.Search},
		jobs:   f,
	}
}

func (a *Actions) countJobs(ctx context.Context, req Request, s *snapshot) error {
	matching := a.jobs.IDsToCancel
	if req.Verb == RetryJobs {
		matching = a.jobs.IDsToRetry
	}
	for _, status := range Statuses[req.Verb] {
		if req.jobs.Status != "" && req.jobs.Status != status {
			continue
		}
		if status == job.Cancelled && req.spares() {
			continue
		}
		f := req.jobs
		f.Status = status
		if status == job.Cancelled {
			f.IDs = slices.DeleteFunc(slices.Clone(f.IDs), func(id int64) bool { return slices.Contains(req.ShownUncancelled, id) })
		}
		// A retry must not take back a cancel that came after the count. A cancel holds in any status that the filter allows.
		required := req.jobs.Status
		if req.Verb == RetryJobs {
			required = status
		}
		for ids, err := range matching(ctx, f) {
			if err != nil {
				return err
			}
			if err := s.add(ctx, string(required), ids); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Actions) jobCauseText(ctx context.Context, req Request) (string, error) {
	newest, err := a.jobs.List(ctx, req.jobs, 0, 1)
	if err != nil || len(newest) == 0 {
		return "", err
	}
	return newest[0].LastError, nil
}

func (a *Actions) changeJobs(ctx context.Context, req Request, status string, ids []int64) (err error) {
	f := job.Filter{
		IDs: ids, Type: req.Filter.Group, Status: job.Status(status), Cause: req.Filter.Cause, Search: req.Filter.Search,
	}
	if req.Verb == RetryJobs {
		_, err = a.jobs.Retry(ctx, f)
	} else {
		_, err = a.jobs.Cancel(ctx, f)
	}
	return err
}
