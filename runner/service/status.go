package service

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
)

// State says whether a service is called.
type State string

// The states. One that is both down and paused is Paused.
const (
	Up     State = "up"
	Down   State = "down"
	Paused State = "paused"
)

// Status is how a service stands on all nodes, with the limits that are in force.
type Status struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	State       State  `json:"state"`

	// Rate is as in the file, such as 10/s, or empty. Concurrency is 0 for no limit.
	Rate        string `json:"rate"`
	Burst       int    `json:"burst"`
	Concurrency int    `json:"concurrency"`
	// Calls counts those in flight, and Starts all that ever started.
	Calls  int   `json:"calls"`
	Starts int64 `json:"starts"`
	// RecentStarts estimates the starts in the last Period, for which the rate allows AllowedStarts.
	RecentStarts  int           `json:"-"`
	AllowedStarts int           `json:"-"`
	Period        time.Duration `json:"-"`

	// Failures counts the first attempts that failed in a row. LastError is empty once a call is answered.
	Failures    int        `json:"failures"`
	LastError   string     `json:"last_error"`
	DownSince   *time.Time `json:"down_since"`
	NextProbeAt *time.Time `json:"next_probe_at"`
	// HeldUntil is set while a 429 holds every call back.
	HeldUntil *time.Time `json:"held_until"`

	PendingJobs int      `json:"pending_jobs"`
	JobTypes    []string `json:"job_types"`
}

// Statuses returns the status of each service, by name. One that only other nodes define has no description.
func (s *Set) Statuses(ctx context.Context) ([]Status, error) {
	services, err := s.known(ctx)
	if err != nil {
		return nil, err
	}
	return s.statuses(ctx, services)
}

// Status returns the status of one service.
func (s *Set) Status(ctx context.Context, name string) (Status, error) {
	service, err := s.find(ctx, name)
	if err != nil {
		return Status{}, err
	}
	statuses, err := s.statuses(ctx, []Service{service})
	if err != nil {
		return Status{}, err
	}
	return statuses[0], nil
}

func (s *Set) statuses(ctx context.Context, services []Service) ([]Status, error) {
	statuses := make([]Status, len(services))
	if len(services) == 0 {
		return statuses, nil
	}
	types, err := s.node.DB.ListJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	for i, service := range services {
		statuses[i], err = s.read(ctx, service, types)
		if err != nil {
			return nil, fmt.Errorf("read the state of the service %s: %w", service.Name, err)
		}
	}
	return statuses, nil
}

func (s *Set) read(ctx context.Context, service Service, types []db.BelfryJobType) (Status, error) {
	row, err := s.node.DB.GetService(ctx, service.Name)
	if err != nil {
		return Status{}, err
	}
	calls, err := s.node.DB.CountServiceCalls(ctx, db.CountServiceCallsParams{Service: service.Name})
	if err != nil {
		return Status{}, err
	}
	status := statusOf(admission.At(row, s.node.DB.Now()))
	status.Description = service.Description
	status.Calls = int(calls)
	for _, t := range types {
		if t.Service == service.Name {
			status.JobTypes = append(status.JobTypes, t.Name)
			status.PendingJobs += int(t.Pending)
		}
	}
	return status, nil
}

func statusOf(s *admission.Service) Status {
	rate := Rate{Count: int(s.RateCount), Per: time.Duration(s.RatePer) * time.Microsecond}
	status := Status{
		Name: s.Name, State: Up, Rate: rate.String(), Burst: int(s.Burst), Concurrency: int(s.Concurrency),
		Starts: s.Starts, RecentStarts: s.RecentStarts(), Period: s.Period(),
		Failures: int(s.Failures), LastError: s.LastError, JobTypes: []string{},
	}
	if rate.Count > 0 {
		status.AllowedStarts = rate.Count * int(s.Period()/rate.Per)
	}
	if s.HeldFor() > 0 {
		status.HeldUntil = timeOf(s.HeldUntil)
	}
	if s.IsDown() {
		status.State = Down
		status.DownSince = timeOf(s.DownSince)
		status.NextProbeAt = timeOf(s.NextProbe)
	}
	if s.Paused {
		status.State = Paused
		status.NextProbeAt = nil
	}
	return status
}

func timeOf(micros int64) *time.Time { return new(time.UnixMicro(micros).UTC()) }
