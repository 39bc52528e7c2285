package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/pause"
)

// ErrUnknown says that a service is not defined.
var ErrUnknown = admission.ErrUnknown

// Set is the services that this process has defined. It also shows and pauses those that the work of other nodes names.
type Set struct {
	node *node.Node

	mu       sync.Mutex
	services map[string]Service
}

// New makes a node's services.
//
// Deprecated: It is wiring, not API. Use Runner.Services.
func New(n *node.Node) *Set {
	s := &Set{node: n, services: map[string]Service{}}
	n.AddUpkeep(node.Upkeep{Clean: s.clean})
	n.Pauses.AddKind(pause.Service, s.setPaused)
	return s
}

// Define adds services, in place of any with the same names, and stores their settings
// for every node. Call it before defining the tasks and job types that name them.
func (s *Set) Define(ctx context.Context, services ...Service) error {
	return s.define(ctx, services, s.store)
}

// Register is Define for a process whose copy of the services may be out of
// date. It leaves the settings that another node has stored alone.
//
// Deprecated: This is wiring for the command line. Use [Set.Define].
func (s *Set) Register(ctx context.Context, services ...Service) error {
	return s.define(ctx, services, s.insertIfNew)
}

// Replace makes these the only services. The state of one that is left out stays in the database.
func (s *Set) Replace(ctx context.Context, services []Service) error {
	if err := s.Define(ctx, services...); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.services, func(name string, _ Service) bool {
		return !slices.ContainsFunc(services, func(kept Service) bool { return kept.Name == name })
	})
	return nil
}

func (s *Set) define(ctx context.Context, services []Service, store func(context.Context, Service) error) error {
	ready := map[string]Service{}
	for _, service := range services {
		if err := service.Validate(); err != nil {
			return err
		}
		if _, twice := ready[service.Name]; twice {
			return fmt.Errorf("service %s is defined twice", service.Name)
		}
		ready[service.Name] = service.withDefaults()
	}
	for _, service := range ready {
		if err := store(ctx, service); err != nil {
			return fmt.Errorf("register service %s: %w", service.Name, err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.services, ready)
	return nil
}

func (s Service) row() db.InsertServiceParams {
	return db.InsertServiceParams{
		Name:        s.Name,
		RateCount:   int64(s.Rate.Count),
		RatePer:     s.Rate.Per.Microseconds(),
		Burst:       int64(s.Burst),
		Concurrency: int64(s.Concurrency),
		BreakAfter:  int64(max(s.BreakAfter, 0)),
		Probe:       s.Probe.Microseconds(),
		DownOn:      strings.Join(s.DownOn, "\n"),
	}
}

func (s *Set) insertIfNew(ctx context.Context, service Service) error {
	if err := s.node.DB.InsertService(ctx, service.row()); !db.IsDuplicate(err) {
		return err
	}
	return nil
}

func (s *Set) store(ctx context.Context, service Service) error {
	if err := s.insertIfNew(ctx, service); err != nil {
		return err
	}
	row := service.row()
	return admission.Change(ctx, s.node.DB, service.Name, func(stored *admission.Locked, tx *db.Tx) error {
		// A wait that was worked out from the old setting must not outlast it.
		if stored.RateCount != row.RateCount || stored.RatePer != row.RatePer {
			stored.NextStart = 0
			stored.YieldUntil = 0
		}
		if stored.Probe != row.Probe {
			stored.NextProbe = min(stored.NextProbe, tx.Now.UnixMicro()+row.Probe)
		}
		return tx.DefineService(ctx, db.DefineServiceParams{
			Name: row.Name, RateCount: row.RateCount, RatePer: row.RatePer, Burst: row.Burst,
			Concurrency: row.Concurrency, BreakAfter: row.BreakAfter, Probe: row.Probe, DownOn: row.DownOn,
		})
	})
}

// Get finds a service by its name, in any letter case, with its defaults filled in.
func (s *Set) Get(name string) (Service, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	service, ok := s.services[strings.ToLower(name)]
	return service, ok
}

// All returns the services by name.
func (s *Set) All() []Service {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.services), byName)
}

// SetPaused stops every node from starting calls to a service, or lets them again.
func (s *Set) SetPaused(ctx context.Context, name string, paused bool) error {
	service, err := s.find(ctx, name)
	if err != nil {
		return err
	}
	return s.node.Pauses.Set(ctx, pause.Service, service.Name, paused)
}

// PauseFor pauses a service, and lets Runner.Serve or Runner.Tick resume it after a while.
func (s *Set) PauseFor(ctx context.Context, name string, while time.Duration) error {
	service, err := s.find(ctx, name)
	if err != nil {
		return err
	}
	return s.node.Pauses.SetFor(ctx, pause.Service, service.Name, while)
}

func (s *Set) setPaused(ctx context.Context, tx *db.Tx, name string, paused bool) error {
	stored, err := admission.Lock(ctx, tx, name, s.node.DB.Now)
	if err != nil {
		return fmt.Errorf("pause or resume %s: %w", name, err)
	}
	stored.SetPaused(paused)
	return stored.Save(ctx)
}

func (s *Set) clean(ctx context.Context, _ *node.Cleaning) error {
	for _, service := range s.All() {
		stored, err := admission.Read(ctx, s.node.DB.Queries, service.Name, s.node.DB.Now())
		if err != nil {
			return err
		}
		if err := stored.Clean(ctx, s.node.DB.Queries); err != nil {
			return fmt.Errorf("clean up after the service %s: %w", service.Name, err)
		}
	}
	return nil
}
