package job

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
)

// maxServiceWait is how long workers that are not serving, as those of a tick, go on waiting for a service's limits.
const maxServiceWait = 50 * time.Second

// services is what a group of workers knows of the services that its types name.
type services struct {
	db *db.DB
	// read has those that were read without a lock. They are read again with the rows of the types.
	read map[string]*admission.Service
	// locked has those of the round's transaction, while it is open.
	locked map[string]*admission.Locked
	// ending counts the calls whose end this round will record.
	ending map[string]int64

	// askAgainAt is when a service may have room again, and awaited says that a due job needs it.
	askAgainAt int64
	awaited    bool
	waitUntil  time.Time

	// recovered has, by type, the RecoveredCall of the last outage whose jobs these workers made due.
	// recovering has what the open transaction adds to that.
	recovered, recovering map[int64]int64
	// noProbeAt has, by type, when none of its jobs could be the probe.
	noProbeAt map[int64]time.Time
	// probes has the job that each type offers as the probe.
	probes map[int64]admission.Work
}

func newServices(database *db.DB) *services {
	return &services{
		db:         database,
		read:       map[string]*admission.Service{},
		locked:     map[string]*admission.Locked{},
		ending:     map[string]int64{},
		waitUntil:  time.Now().Add(maxServiceWait),
		recovered:  map[int64]int64{},
		recovering: map[int64]int64{},
		noProbeAt:  map[int64]time.Time{},
		probes:     map[int64]admission.Work{},
	}
}

func (s *services) beginRound(finished map[attemptID]*attempt) {
	s.askAgainAt = maxDue
	s.awaited = false
	clear(s.locked)
	clear(s.ending)
	for _, a := range finished {
		if a.call != nil {
			s.ending[a.call.Service]++
		}
	}
}

// get returns a service as the round's transaction has it or, before that, as it will probably find it.
func (s *services) get(ctx context.Context, name string) (*admission.Service, error) {
	if locked := s.locked[name]; locked != nil {
		return locked.Service, nil
	}
	if s.read[name] == nil {
		read, err := admission.Read(ctx, s.db.Queries, name, s.db.Now())
		if err != nil {
			return nil, err
		}
		s.read[name] = read
	}
	expected := *s.read[name]
	expected.Calls -= s.ending[name]
	return &expected, nil
}

// room is how many jobs of a type its service lets start.
func (s *services) room(ctx context.Context, t typeState) (int, error) {
	service, err := s.get(ctx, t.def.Service)
	if err != nil {
		return 0, err
	}
	if service.IsDown() {
		return s.roomForProbe(service, t.row.ID), nil
	}
	room := service.Room(admission.Jobs)
	if room > 0 || service.Paused {
		return room, nil
	}
	s.askAgainIn(service.Wait())
	s.awaited = s.awaited || time.Now().Add(service.Wait()).Before(s.waitUntil)
	if locked := s.locked[service.Name]; locked != nil {
		locked.AskForTurn(admission.Jobs)
	} else if service.MayAskForTurn(admission.Jobs) {
		// That takes the transaction.
		return 1, nil
	}
	return 0, nil
}

func (s *services) askAgainIn(wait time.Duration) {
	s.askAgainAt = min(s.askAgainAt, s.db.Now().Add(wait).UnixMicro())
}

// lock locks the services of the types that may start jobs, and of the calls that have ended.
func (s *services) lock(ctx context.Context, tx *db.Tx, wanted map[int64]*Type) error {
	clear(s.locked)
	clear(s.recovering)
	clear(s.probes)
	var names []string
	for name := range s.ending {
		names = append(names, name)
	}
	for _, def := range wanted {
		if def.Service != "" {
			names = append(names, def.Service)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		locked, err := admission.Lock(ctx, tx, name, s.db.Now)
		if err != nil {
			return err
		}
		s.locked[name] = locked
	}
	return nil
}

// end tells its service how an attempt ended.
func (s *services) end(ctx context.Context, a *attempt) error {
	if a.call == nil {
		return nil
	}
	service := s.locked[a.call.Service]
	if err := service.End(ctx, *a.call, a.report); err != nil {
		return err
	}
	outageOver, err := service.Remember(ctx, *a.call, a.report)
	if outageOver || a.call.Probe && a.report.Answered {
		// Jobs of types that this round has left out may be due now.
		clear(s.recovered)
		s.askAgainIn(0)
		s.awaited = true
	}
	return err
}

// freePlaces takes the attempts that the transaction has ended off their services' calls.
func (s *services) freePlaces(types lockedTypes) {
	for _, t := range types {
		if service := s.locked[t.row.Service]; service != nil {
			service.Calls -= t.stored.Processing - t.row.Processing
		}
	}
}

// keepAllowed drops the jobs for which a service that several types share has no room.
func (s *services) keepAllowed(jobs []db.QueuedJob, defs map[int64]*Type) []db.QueuedJob {
	if len(s.locked) == 0 {
		return jobs
	}
	kept := map[string]int{}
	return slices.DeleteFunc(jobs, func(job db.QueuedJob) bool {
		service := s.locked[defs[job.TypeID].Service]
		switch {
		case service == nil:
			return false
		case service.IsDown():
			return job.TypeID != s.typeToProbe(service.Name, defs)
		}
		kept[service.Name]++
		return kept[service.Name] > service.Room(admission.Jobs)
	})
}

// startAndSave counts the calls of the attempts that were claimed, and saves the services.
func (s *services) startAndSave(ctx context.Context, claimed []*attempt, types lockedTypes) error {
	if len(s.locked) == 0 {
		return nil
	}
	for _, a := range claimed {
		service := s.locked[a.def.Service]
		if service == nil {
			continue
		}
		work := workOf(a.def.Name, a.id, a.row.Attempts, a.row.MaxAttempts)
		work.TriedAt = s.probes[a.typeID].TriedAt
		a.call = new(service.Start(work))
		if wait := service.RateWait(); wait > 0 && types[a.typeID].row.Pending > 0 {
			s.askAgainAt = min(s.askAgainAt, service.Now().Add(wait).UnixMicro())
		}
	}
	for _, service := range s.locked {
		if err := service.Save(ctx); err != nil {
			return err
		}
	}
	return nil
}

// committed follows the round's commit.
func (s *services) committed() {
	maps.Copy(s.recovered, s.recovering)
	for name := range s.locked {
		delete(s.read, name)
	}
}

func workOf(typeName string, id, attemptsUsed, maxAttempts int64) admission.Work {
	return admission.Work{
		Kind: admission.Job, Owner: typeName, ID: id, Retry: attemptsUsed > 0, Last: attemptsUsed+1 >= maxAttempts,
	}
}
