package job

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// ErrBadPosition refuses a text that [Position.String] did not write.
var ErrBadPosition = errors.New("not a position in a list of jobs")

// A Position is a place in a list of jobs. It stays where it is when the job
// that was there moves or is removed. The zero Position is the start.
type Position struct {
	// ID is that of the job before this place.
	ID int64
	// sortKey and asOf are set in a list of pending jobs: the job's place in
	// the queue, and the time that parts the due jobs from the others.
	sortKey, asOf int64
}

// String is fit for a URL, and empty for the zero Position.
func (p Position) String() string {
	switch {
	case p.ID == 0:
		return ""
	case p.asOf == 0:
		return strconv.FormatInt(p.ID, 10)
	}
	return fmt.Sprintf("%d.%d.%d", p.ID, p.sortKey, p.asOf)
}

// ParsePosition reads what [Position.String] wrote.
func ParsePosition(text string) (Position, error) {
	var p Position
	fields := []*int64{&p.ID, &p.sortKey, &p.asOf}
	parts := strings.SplitN(text, ".", len(fields))
	for i, part := range parts {
		// What is no number gives another text below.
		*fields[i], _ = strconv.ParseInt(part, 10, 64)
	}
	if p.String() != text || p.ID < 0 || p.sortKey < 0 || p.sortKey >= 2*blockedBit || p.asOf < 0 || p.asOf > maxDue {
		return Position{}, ErrBadPosition
	}
	return p, nil
}

func idsOf(positions []Position) []int64 {
	ids := make([]int64, len(positions))
	for i, p := range positions {
		ids[i] = p.ID
	}
	return ids
}

// Page is [Queue.List] from a position. next is zero after the last page.
func (q *Queue) Page(ctx context.Context, f Filter, after Position, limit int) (jobs []Job, next Position, err error) {
	jobs = []Job{}
	next, err = q.Visit(ctx, f, after, limit, func(job Job) error {
		jobs = append(jobs, job)
		return nil
	})
	if err != nil {
		return nil, Position{}, err
	}
	return jobs, next, nil
}

// Visit is [Queue.Page] that passes each job to visit, and holds only a few MiB of them at a
// time. No query is open during a call. An error of visit ends the page.
func (q *Queue) Visit(
	ctx context.Context, f Filter, after Position, limit int, visit func(Job) error,
) (next Position, err error) {
	left := db.ListLimit(limit)
	var last Position
	// One job more tells whether there is a next page.
	err = q.visit(ctx, f, after, left+1, func(job Job) error {
		if left == 0 {
			next = last
			return nil
		}
		left--
		last = job.position
		return visit(job)
	})
	return next, err
}
