package job

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// ticket names one attempt at a job. An outcome counts only while its ticket is in a claim.
type ticket struct{ id, attempt int64 }

// entry is a job that is processing.
type entry struct {
	ticket
	place, startedAt int64
	flags            int64
}

// The flags of an entry.
const (
	keyed = 1 << iota
	cancelling
)

// claim is all that one crew is processing of one type. It is one row, so a
// batch costs one write however many jobs it has.
type claim struct {
	row     db.BelfryJobClaim
	entries []entry
}

// entriesOf reads a claim's jobs: five varints each, in the order of entry's fields.
func entriesOf(b []byte) ([]entry, error) {
	var entries []entry
	for len(b) > 0 {
		var e entry
		for _, field := range [...]*int64{&e.id, &e.attempt, &e.place, &e.startedAt, &e.flags} {
			value, n := binary.Varint(b)
			if n <= 0 {
				return nil, errors.New("a row of belfry_job_claims is damaged")
			}
			*field, b = value, b[n:]
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// claims returns the type's claims by crew.
func (s *shelf) claims(ctx context.Context) (map[string]*claim, error) {
	rows, err := s.ListClaimsOfType(ctx, s.row.ID)
	if err != nil {
		return nil, err
	}
	claims := map[string]*claim{}
	for _, row := range rows {
		entries, err := entriesOf(row.Jobs)
		if err != nil {
			return nil, err
		}
		claims[row.Crew] = &claim{row, entries}
	}
	return claims, nil
}

func (s *shelf) saveClaim(ctx context.Context, c *claim) error {
	row := c.row
	row.Cancelling, row.Jobs = false, nil
	for _, e := range c.entries {
		row.Cancelling = row.Cancelling || e.flags&cancelling != 0
		for _, field := range [...]int64{e.id, e.attempt, e.place, e.startedAt, e.flags} {
			row.Jobs = binary.AppendVarint(row.Jobs, field)
		}
	}
	switch {
	case slices.Equal(row.Jobs, c.row.Jobs):
		return nil
	case len(row.Jobs) == 0:
		return s.DeleteClaim(ctx, db.DeleteClaimParams{TypeID: row.TypeID, Crew: row.Crew})
	}
	return s.SaveClaim(ctx, db.SaveClaimParams(row))
}

// head is the front of a type's queue.
type head struct {
	// due has jobs in the order in which they start.
	due []db.QueuedJob
	// whole is true if no other job is due, and then later is when the next one is.
	whole bool
	later int64
}

// headOf reads up to limit due jobs. It jumps over each priority's future
// ones, so their number costs nothing.
func headOf(ctx context.Context, q *db.Queries, typeID, now int64, limit int) (head, error) {
	h := head{later: maxDue}
	for from := int64(0); ; {
		want := limit - len(h.due)
		rows, err := q.ListQueuedJobs(ctx, db.ListQueuedJobsParams{TypeID: typeID, Place: from, Limit: int32(want)})
		if err != nil {
			return h, err
		}
		stop := slices.IndexFunc(rows, func(row db.ListQueuedJobsRow) bool { return row.Place >= held || dueAt(row.Place) > now })
		due := rows
		if stop >= 0 {
			due = rows[:stop]
		}
		for _, row := range due {
			h.due = append(h.due, db.QueuedJob{TypeID: typeID, Place: row.Place, JobID: row.JobID})
		}
		if stop < 0 || rows[stop].Place >= held {
			h.whole = len(due) < want
			return h, nil
		}
		h.later, from = min(h.later, dueAt(rows[stop].Place)), nextPriority(rows[stop].Place)
	}
}

// take moves jobs, which must be the first of the head, from the queue into a claim.
func (s *shelf) take(ctx context.Context, jobs []db.QueuedJob, into *claim, t *Type) ([]*attempt, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	ids, from := make([]int64, len(jobs)), jobs[0].Place
	for i, job := range jobs {
		ids[i] = job.JobID
		if i+1 < len(jobs) && priorityAt(jobs[i+1].Place) == priorityAt(job.Place) {
			continue
		}
		if err := s.dequeue(ctx, from, job); err != nil {
			return nil, err
		}
		if i+1 < len(jobs) {
			from = jobs[i+1].Place
		}
	}
	inputs, err := s.GetJobInputs(ctx, ids)
	if err != nil {
		return nil, err
	}
	attempts, now := make([]*attempt, len(jobs)), s.Now.UnixMicro()
	for i, job := range jobs {
		in := inputs[job.JobID]
		e := entry{ticket: ticket{job.JobID, in.Attempts + 1}, place: job.Place, startedAt: now}
		if len(in.UniqueKey) > 0 {
			e.flags = keyed
			if err := s.saveKey(ctx, db.BelfryJobKey{TypeID: s.row.ID, UniqueKey: in.UniqueKey, ProcessingID: e.id}); err != nil {
				return nil, err
			}
		}
		into.entries = append(into.entries, e)
		attempts[i] = &attempt{ticket: e.ticket, typeID: s.row.ID, def: t, createdAt: in.CreatedAt, payload: in.Payload}
	}
	s.row.Pending -= int64(len(jobs))
	s.row.Processing += int64(len(jobs))
	return attempts, nil
}

// dequeue deletes from a place through a job as ranges, which is far cheaper than by id.
func (s *shelf) dequeue(ctx context.Context, from int64, through db.QueuedJob) error {
	if from < through.Place {
		err := s.DeleteQueuedJobsBetween(ctx, db.DeleteQueuedJobsBetweenParams{TypeID: s.row.ID, FromPlace: from, BeforePlace: through.Place})
		if err != nil {
			return err
		}
	}
	return s.DeleteQueuedJobsAtPlace(ctx, db.DeleteQueuedJobsAtPlaceParams(through))
}
