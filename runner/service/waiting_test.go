package service_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAWaitForTheRateTakesNothingFromARunsTimeout(t *testing.T) {
	eachShop(t, service.Service{Rate: service.Rate{Count: 1, Per: time.Minute}, BreakAfter: 1}, func(t *testing.T, s *shop) {
		const timeout = 4 * time.Second
		s.defineTask(task.Task{Name: "first"})
		s.defineTask(task.Task{Name: "payout", Timeout: timeout, OncePerDate: task.OnceAny})
		s.defineTask(task.Task{Name: "export", Timeout: timeout, Items: &task.Items{Select: s.orders(1)}})
		s.run("first", task.Cron)
		var tickets []*task.Ticket
		for _, name := range []string{"payout", "export"} {
			ticket, err := s.nodes[0].Tasks.Start(t.Context(), task.Request{Task: name})
			s.must(err)
			_, err = ticket.Started(t.Context())
			s.must(err)
			tickets = append(tickets, ticket)
		}

		time.Sleep(timeout + timeout/4) // a timeout runs on the host's clock
		for calls := 2; calls <= 3; calls++ {
			s.clock.Advance(time.Minute)
			s.eventually("the next call", func() bool { return len(s.seen()) == calls })
		}

		for _, ticket := range tickets {
			run, err := ticket.Wait(t.Context())
			s.must(err)
			equal(t, "the status of "+run.Task, task.OK, run.Status)
		}
	})
}

func TestAServiceThatAnswersOnly429RingsForTheWorkThatWaits(t *testing.T) {
	eachShop(t, service.Service{}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "a"})
		s.enqueue(50, job.Request{Type: "a"})
		s.defineTask(task.Task{Name: "sync"})
		s.everyHour("sync")
		s.answers(func(w http.ResponseWriter, _ *http.Request, _ call) int {
			w.Header().Set("Retry-After", "36000")
			return http.StatusTooManyRequests
		})
		s.tick()

		s.tickAfter(61 * time.Minute)
		equal(t, "the bell", []string{"CRON_QUEUE_BACKLOG"}, s.rung())
		s.tickAfter(time.Hour)
		equal(t, "the bell", []string{"CRON_QUEUE_BACKLOG", "CRON_TASK_MISSED"}, s.rung())
	})
}

func TestA429HoldsAServiceForADayAtMost(t *testing.T) {
	eachShop(t, service.Service{}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "a", Action: action.Returning(func(context.Context, action.Input) (map[string]string, error) {
			return map[string]string{"status": "error", "code": "http_429", "retry_in": "1772409600"}, nil
		})})
		s.enqueue(1, job.Request{Type: "a"})

		s.tick()

		equal(t, "held for", 24*time.Hour, s.status().HeldUntil.Sub(s.clock.Now()))
	})
}

func TestA429KeepsTheNextPayload(t *testing.T) {
	eachShop(t, service.Service{}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "a", Action: halfDone{}})
		s.enqueue(1, job.Request{Type: "a"})

		s.tick()

		waiting := s.job(1)
		equal(t, "the payload", `{"from":51}`, string(waiting.Payload))
		equal(t, "the attempts allowed", 9, waiting.MaxAttempts)
	})
}

// halfDone meets a rate limit in the middle of its work.
type halfDone struct{}

func (halfDone) Do(context.Context, action.Input) action.Outcome {
	return action.Outcome{Status: action.Failed, Code: "http_429", NextPayload: []byte(`{"from":51}`), MaxAttempts: 9}
}
