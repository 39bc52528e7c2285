package job

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
)

const (
	// probeSearchInterval keeps a type with no job that can be the probe from being searched in every round.
	probeSearchInterval = time.Second
	// outageBatch is how many jobs are read, or made due, at a time.
	outageBatch = 500
	// maxProbeSearch is how many due jobs are searched for an untried one.
	maxProbeSearch = 10_000
)

// isDown reports whether a type's service is down.
func (s *services) isDown(ctx context.Context, def *Type) (bool, error) {
	if def.Service == "" {
		return false, nil
	}
	service, err := s.get(ctx, def.Service)
	return err == nil && service.IsDown(), err
}

func (s *services) roomForProbe(service *admission.Service, typeID int64) int {
	if wait := service.ProbeWait(); wait > 0 {
		s.askAgainIn(wait)
	}
	if service.MayProbe(admission.Work{Kind: admission.Job}) && time.Since(s.noProbeAt[typeID]) >= probeSearchInterval {
		return 1
	}
	return 0
}

// offerProbe offers the type's job that was least recently tried, if it may be the probe.
func (s *services) offerProbe(ctx context.Context, t *typeTx, def *Type) (dueJobs, error) {
	best, err := t.findProbe(ctx)
	if err != nil {
		return dueJobs{}, err
	}
	if best == nil || !s.locked[def.Service].MayProbe(best.work) {
		s.noProbeAt[t.row.ID] = time.Now()
		return dueJobs{}, nil
	}
	s.probes[t.row.ID] = best.work
	return dueJobs{jobs: []db.QueuedJob{best.job}}, nil
}

// typeToProbe chooses among the offers of a service's types.
func (s *services) typeToProbe(service string, defs map[int64]*Type) int64 {
	offering := slices.DeleteFunc(slices.Collect(maps.Keys(s.probes)), func(id int64) bool { return defs[id].Service != service })
	return slices.MinFunc(offering, func(a, b int64) int {
		return cmp.Or(cmp.Compare(s.probes[a].ProbeRank(), s.probes[b].ProbeRank()), cmp.Compare(s.probes[a].ID, s.probes[b].ID))
	})
}

// probe is a pending job that could be the probe.
type probe struct {
	job  db.QueuedJob
	work admission.Work
}

func inProbeOrder(a, b probe) int {
	return cmp.Or(cmp.Compare(a.work.ProbeRank(), b.work.ProbeRank()), inStartOrder(a.job, b.job))
}

// findProbe looks among the due jobs, and those whose back-off is the outage's doing. It is nil if there is none.
func (t *typeTx) findProbe(ctx context.Context) (*probe, error) {
	if err := t.flush(ctx); err != nil {
		return nil, err
	}
	failures, err := admission.FailuresOf(ctx, t.Queries, admission.Job, t.row.Name)
	if err != nil {
		return nil, err
	}
	due, err := t.listDue(ctx, maxProbeSearch)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, job := range due.jobs {
		ids = append(ids, job.JobID)
	}
	for id, failure := range failures {
		if failure.MayProbe {
			ids = append(ids, id)
		}
	}
	var found []probe
	for batch := range slices.Chunk(ids, outageBatch) {
		probes, err := t.probesAmong(ctx, batch, failures)
		if err != nil {
			return nil, err
		}
		found = append(found, probes...)
		if slices.ContainsFunc(probes, func(p probe) bool { return p.work.ProbeRank() == 0 }) {
			break
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	return new(slices.MinFunc(found, inProbeOrder)), nil
}

func (t *typeTx) probesAmong(ctx context.Context, ids []int64, failures map[int64]admission.Failure) ([]probe, error) {
	rows, err := t.ListPendingJobsAmong(ctx, ids)
	var probes []probe
	for _, row := range rows {
		work := workOf(t.row.Name, row.ID, row.Attempts, cmp.Or(row.MaxAttempts, t.row.MaxAttempts))
		work.TriedAt = failures[row.ID].TriedAt
		if isBlocked(row.Place) || work.Last && dueOf(row.Place) > t.Now.UnixMicro() {
			continue
		}
		probes = append(probes, probe{job: db.QueuedJob{TypeID: t.row.ID, SortKey: row.Place, JobID: row.ID}, work: work})
	}
	return probes, err
}

// hasRecovered reports whether a type may have jobs that wait because of an outage that has ended.
func (s *services) hasRecovered(ctx context.Context, def *Type, row db.BelfryJobType) (bool, error) {
	if def.Service == "" || row.Pending == 0 {
		return false, nil
	}
	service, err := s.get(ctx, def.Service)
	return err == nil && service.RecoveredCall != s.recovered[row.ID], err
}

// endBackoffs makes the type's jobs due that wait because of an outage that has ended.
func (s *services) endBackoffs(ctx context.Context, t *typeTx, def *Type) error {
	if recovered, err := s.hasRecovered(ctx, def, t.row); err != nil || !recovered {
		return err
	}
	kind := string(admission.Job)
	batch := db.ListFailuresOfEndedOutagesParams{Kind: kind, Owner: t.row.Name, Limit: outageBatch}
	ids, err := t.ListFailuresOfEndedOutages(ctx, batch)
	if err != nil {
		return err
	}
	if len(ids) < outageBatch {
		s.recovering[t.row.ID] = s.locked[def.Service].RecoveredCall
	}
	pending, err := t.ListPendingJobsAmong(ctx, ids)
	if err != nil {
		return err
	}
	for _, job := range pending {
		if err := t.hasten(ctx, job.ID, t.Now.UnixMicro()); err != nil {
			return err
		}
	}
	for _, id := range ids {
		failure := db.DeleteServiceFailureParams{Kind: kind, Owner: t.row.Name, ID: id}
		if err := t.Deferred.DeleteServiceFailure(ctx, failure); err != nil {
			return err
		}
	}
	return t.flush(ctx)
}
