package migrations_test

import (
	"context"
	"html"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/web"
)

const (
	apiToken = "api-token-of-the-test"
	password = "password-of-the-release"
)

// A site is today's Belfry on a recording, started at the moment at which the release was killed.
type site struct {
	t      *testing.T
	runner *runner.Runner
	clock  *dbtest.Clock
	url    string
	client *http.Client
}

func open(r recording) site {
	t := r.t
	clock := dbtest.NewClock()
	clock.Set(r.killedAt())
	prague, err := time.LoadLocation("Europe/Prague")
	must(t, err)
	opened, err := runner.Open(t.Context(), runner.Options{
		Database: r.address, Clock: clock.Now, Location: prague, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	must(t, err)
	t.Cleanup(func() { must(t, opened.Close()) })
	define(t, opened)

	handler, err := web.New(t.Context(), opened, web.Options{APIToken: apiToken})
	must(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return site{t: t, runner: opened, clock: clock, url: server.URL, client: &http.Client{}}
}

// define gives the runner what testdata/record/belfry.yaml has, with actions that succeed at once.
func define(t *testing.T, r *runner.Runner) {
	nothing := runnertest.Nothing
	must(t, r.Tasks.Define(t.Context(),
		task.Task{Name: "feed", Action: nothing, AtMostOncePer: time.Hour, Params: map[string]task.Param{"region": {Default: "eu"}}},
		task.Task{Name: "payout", Action: nothing, OncePerDate: task.OnceSuccess},
		task.Task{Name: "export", Action: nothing, Items: &task.Items{Select: ordersLeft}},
		task.Task{Name: "paused", Action: nothing},
		task.Task{Name: "slow", Action: nothing},
	))
	for _, name := range []string{"mail", "sync", "held", "long"} {
		must(t, r.Jobs.Define(t.Context(), job.Type{Name: name, Action: nothing}))
	}
	for name, expression := range map[string]string{"feed": "0 3 1 1 *", "paused": "0 4 1 1 *"} {
		spec, err := schedule.Parse(expression)
		must(t, err)
		must(t, r.Schedules.Define(t.Context(), schedule.Schedule{Kind: schedule.Task, Name: name, Spec: spec}))
	}
}

// ordersLeft selects the orders that the release could not export.
func ordersLeft(context.Context, task.Selection) iter.Seq2[task.Item, error] {
	return func(yield func(task.Item, error) bool) {
		for _, id := range []string{"2", "3", "4"} {
			if !yield(task.Item{ID: id}, nil) {
				return
			}
		}
	}
}

func (s site) run(request task.Request) task.Run {
	run, err := s.runner.Tasks.Run(s.t.Context(), request)
	must(s.t, err)
	return run
}

// jobs returns the type and the status of each job of these types, sorted.
func (s site) jobs(types ...string) []string {
	var found []string
	for _, name := range types {
		jobs, err := s.runner.Jobs.List(s.t.Context(), job.Filter{Type: name}, 0, 100)
		must(s.t, err)
		for _, j := range jobs {
			found = append(found, name+" "+string(j.Status))
		}
	}
	slices.Sort(found)
	return found
}

func (s site) signIn(name string) {
	jar, err := cookiejar.New(nil)
	must(s.t, err)
	s.client.Jar = jar
	response, err := s.client.PostForm(s.url+"/login", url.Values{"username": {name}, "password": {password}})
	must(s.t, err)
	must(s.t, response.Body.Close())
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s cannot sign in: %s", name, response.Status)
	}
}

func (s site) get(path string) string {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+path, nil)
	must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+apiToken)
	response, err := s.client.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("GET %s: %s\n%s", path, response.Status, body)
	}
	return html.UnescapeString(string(body))
}
