package service_test

import (
	"errors"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestANodeShowsAndPausesTheServicesThatOnlyAnotherDefines(t *testing.T) {
	eachShop(t, service.Service{}, func(t *testing.T, s *shop) {
		ctx := t.Context()
		owner, other := s.nodes[0], s.nodes[1]
		s.must(owner.Services.Define(ctx, service.Service{Name: "mail"}, service.Service{Name: "bank"}, service.Service{Name: "unused"}))
		s.must(owner.Jobs.Define(ctx, job.Type{Name: "mail.send", Action: s.erp, Service: "mail"}))
		s.must(owner.Tasks.Define(ctx, task.Task{Name: "bank.fetch", Action: s.erp, Service: "bank"}))
		_, err := owner.Tick(ctx, 1)
		s.must(err)

		s.must(other.Services.SetPaused(ctx, "Mail", true))
		statuses, err := other.Services.Statuses(ctx)
		s.must(err)
		states := map[string]service.State{}
		for _, status := range statuses {
			states[status.Name] = status.State
		}
		equal(t, "the states", map[string]service.State{"bank": service.Up, "erp": service.Up, "mail": service.Paused}, states)
		if _, err := other.Services.Status(ctx, "unused"); !errors.Is(err, service.ErrUnknown) {
			t.Errorf("a service that nothing names gave %v", err)
		}

		s.clock.Advance(time.Hour)
		if _, err := other.Services.Status(ctx, "mail"); !errors.Is(err, service.ErrUnknown) {
			t.Errorf("the service of a type that has no node and no jobs gave %v", err)
		}
		s.enqueue(1, job.Request{Type: "mail.send"})
		s.must(other.Services.PauseFor(ctx, "mail", time.Hour))
	})
}
