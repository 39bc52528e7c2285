package job

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// claim has the jobs of one type that one group of workers is processing. It is
// one row, so a batch costs one write however many jobs it has.
type claim struct {
	row  db.BelfryJobClaim
	jobs []claimedJob
}

// claimedJob is a job that is processing.
type claimedJob struct {
	attemptID
	sortKey   int64
	startedAt int64
	flags     int64
}

const (
	flagHasKey = 1 << iota
	flagCancelling
	flagPutOff
	flagOrdered
)

func (j claimedJob) hasKey() bool { return j.flags&flagHasKey != 0 }

func (j claimedJob) isCancelling() bool { return j.flags&flagCancelling != 0 }

func (j claimedJob) wasPutOff() bool { return j.flags&flagPutOff != 0 }

func (j claimedJob) isOrdered() bool { return j.flags&flagOrdered != 0 }

// fields are stored as varints, in this order.
func (j *claimedJob) fields() [5]*int64 {
	return [...]*int64{&j.id, &j.attempt, &j.sortKey, &j.startedAt, &j.flags}
}

func decodeClaim(b []byte) ([]claimedJob, error) {
	var jobs []claimedJob
	for len(b) > 0 {
		var job claimedJob
		for _, field := range job.fields() {
			value, n := binary.Varint(b)
			if n <= 0 {
				return nil, errors.New("a row of belfry_job_claims is damaged")
			}
			*field = value
			b = b[n:]
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func encodeClaim(jobs []claimedJob) []byte {
	var b []byte
	for _, job := range jobs {
		for _, field := range job.fields() {
			b = binary.AppendVarint(b, *field)
		}
	}
	return b
}

// claims returns the type's claims by the name of their workers.
func (t *typeTx) claims(ctx context.Context) (map[string]*claim, error) {
	rows, err := t.ListClaimsOfType(ctx, t.row.ID)
	if err != nil {
		return nil, err
	}
	claims := map[string]*claim{}
	for _, row := range rows {
		jobs, err := decodeClaim(row.Jobs)
		if err != nil {
			return nil, err
		}
		claims[row.Crew] = &claim{row, jobs}
	}
	return claims, nil
}

func (t *typeTx) saveClaim(ctx context.Context, c *claim) error {
	row := c.row
	row.Jobs = encodeClaim(c.jobs)
	row.Cancelling = slices.ContainsFunc(c.jobs, claimedJob.isCancelling)
	switch {
	case slices.Equal(row.Jobs, c.row.Jobs):
		return nil
	case len(row.Jobs) == 0:
		return t.Deferred.DeleteClaim(ctx, db.DeleteClaimParams{TypeID: row.TypeID, Crew: row.Crew})
	}
	return t.Deferred.SaveClaim(ctx, db.SaveClaimParams(row))
}
