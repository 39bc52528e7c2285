package web

import (
	"context"
	"fmt"
	"strings"

	"github.com/belfry-cron/belfry/runner/job"
)

const (
	// listedPayload is more than a list shows of a payload, in bytes.
	listedPayload = 1 << 10
	// shownOutput bounds the whole outputs on a job's page. Older attempts keep the last outputEnd bytes of theirs.
	shownOutput = 4 << 20
	outputEnd   = 2 << 10
)

// listInto returns a visitor that keeps of each job only what a list shows.
func (s *server) listInto(jobs *[]job.Job) func(job.Job) error {
	return func(j job.Job) error {
		j.Result = nil
		// A secret is masked before it can be cut in two.
		s.prepareToShow(&j)
		j.Payload = append([]byte{}, j.Payload[:min(len(j.Payload), listedPayload)]...)
		*jobs = append(*jobs, j)
		return nil
	}
}

// processingJobs returns up to limit, without their payloads.
func (s *server) processingJobs(ctx context.Context, limit int) (jobs []job.Job, err error) {
	_, err = s.runner.Jobs.Visit(ctx, job.Filter{Status: job.Processing}, job.Position{}, limit, func(j job.Job) error {
		j.Payload = nil
		jobs = append(jobs, j)
		return nil
	})
	return jobs, err
}

// attemptsToShow returns a job's attempts, with the oldest outputs shortened if all are too much for a page.
func (s *server) attemptsToShow(ctx context.Context, id int64) (attempts []job.Attempt, err error) {
	var oldestWhole, wholeBytes int
	err = s.runner.Jobs.VisitAttempts(ctx, id, func(a job.Attempt) error {
		attempts = append(attempts, a)
		for wholeBytes += len(a.Output); wholeBytes > shownOutput; oldestWhole++ {
			old := &attempts[oldestWhole]
			wholeBytes -= len(old.Output)
			if len(old.Output) > outputEnd {
				end := strings.ToValidUTF8(old.Output[len(old.Output)-outputEnd:], "")
				old.Output = fmt.Sprintf("[This is the end. GET /api/v1/jobs/%d has all of it.]\n%s", id, end)
			}
		}
		return nil
	})
	return attempts, err
}
