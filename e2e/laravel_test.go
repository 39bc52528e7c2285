package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// These tests follow docs/laravel.md. The jobs are in clients/php/tests/apps/laravel/app/Scenarios.php.

func newLaravel(t *testing.T) phpApp {
	app := newPHPApp(t, "Illuminate")
	app.script = "artisan"
	app.link("artisan", "../clients/php/tests/apps/laravel/artisan.php")
	app.write(".env", "QUEUE_CONNECTION=belfry\nDATABASE_URL="+app.database+"\n")
	app.run("tables").want(t, 0)
	return app
}

// attemptsUpTo returns "attempt 1, attempt 2" and so on.
func attemptsUpTo(last int) string {
	var events []string
	for i := range last {
		events = append(events, fmt.Sprint("attempt ", i+1))
	}
	return strings.Join(events, ", ")
}

func TestLaravelJobsDoWhatItsManualSays(t *testing.T) {
	app := newLaravel(t)
	// A worker's death is the one error after which Belfry's own back-off applies.
	app.configure(`
pools:
  app: {command: php artisan belfry:work, size: 4}
jobs:
  laravel.default: {pool: app, backoff: 1ms}
  laravel.mail__high: {pool: app}
`)
	app.dispatch("deaths", "plain", "kinds", "transactions", "tries", "waits", "byHand", "unique", "chains", "batches")
	wantSet(t, "jobs that were rolled back", app.column("SELECT label FROM belfry_inbox WHERE label LIKE 'rolled%'"))
	wantSet(t, "unique jobs", app.column("SELECT label FROM belfry_inbox WHERE label = 'unique'"), "unique")
	n := app.serve()

	const thrown, tooOften = "DomainException: no such order", "MaxAttemptsExceededException"
	for _, want := range []fate{
		{"plain", "completed", 1, "", "attempt 1"},
		{`LaravelApp\InsertRow`, "completed", 1, "", ""},
		{"encrypted", "completed", 1, "", "attempt 1"},
		{"Žofie 🔔 <b>", "completed", 1, "", "attempt 1"},
		{"named queue", "completed", 1, "", "attempt 1, on Mail: High"},
		{"middleware", "completed", 1, "", "before, attempt 1, after"},
		{"committed", "completed", 1, "", "attempt 1"},
		{"after commit", "completed", 1, "", "attempt 1"},
		{"unique", "completed", 1, "", "attempt 1"},
		{"one try", "failed", 1, thrown, "attempt 1, failed DomainException"},
		{"third try", "completed", 3, "", attemptsUpTo(3)},
		{"twelve tries", "failed", 12, thrown, attemptsUpTo(12) + ", failed DomainException"},
		{"max exceptions", "failed", 3, thrown, attemptsUpTo(3) + ", failed DomainException"},
		{"until", "completed", 12, "", attemptsUpTo(12)},
		{"expired", "failed", 1, tooOften, "failed " + tooOften},
		{"released", "completed", 3, "", attemptsUpTo(3)},
		{"released too often", "failed", 3, tooOften, attemptsUpTo(2) + ", failed " + tooOften},
		{"fail", "failed", 1, "the card is refused", "attempt 1, failed DomainException"},
		{"deleted", "completed", 1, "", "attempt 1"},
		{"left open", "failed", 1, "left a database transaction open", "attempt 1"},
		{"thrown in transaction", "failed", 1, thrown, "attempt 1, failed DomainException"},
		{"killed", "failed", 2, tooOften, "attempt 1, failed " + tooOften},
		{"blocked", "failed", 2, tooOften, "attempt 1, failed " + tooOften},
		{"events", "failed", 2, thrown, "JobQueued, JobProcessing on belfry, attempt 1, JobExceptionOccurred on belfry, " +
			"JobProcessing on belfry, attempt 2, failed DomainException, JobFailed on belfry, JobExceptionOccurred on belfry"},
	} {
		t.Run(want.name, func(t *testing.T) { app.wantFate(t, n, want) })
	}

	t.Run("closure", func(t *testing.T) { app.awaitTrace(t, "closure", "ran") })
	t.Run("chain", func(t *testing.T) {
		app.awaitTrace(t, "chain", "attempt 1", "attempt 1", "catch", "failed DomainException")
	})
	t.Run("batches", func(t *testing.T) {
		app.awaitTrace(t, "good batch", "then", "finally")
		app.awaitTrace(t, "bad batch", "catch", "finally")
	})
	t.Run("output", func(t *testing.T) {
		wantText(t, "the output", n.awaitNamed("plain", labelledJob.hasEnded).History[0].Output, "half a line")
		wantText(t, "the output", n.awaitNamed("one try", labelledJob.hasEnded).History[0].Output, `Probe->handle()`)
	})
	t.Run("release is no error", func(t *testing.T) {
		j := n.awaitNamed("released", labelledJob.hasEnded)
		if j.LastError != "" || strings.Contains(fmt.Sprint(j.History), "error") {
			t.Errorf("got the error %q and the history %v", j.LastError, j.History)
		}
	})
	t.Run("timeouts", func(t *testing.T) {
		// The class of the exception depends on Laravel's version.
		for name, attempts := range map[string]int{"timeout": 2, "fail on timeout": 1} {
			j := n.awaitNamed(name, labelledJob.hasEnded)
			if j.Status != "failed" || j.Attempts != attempts || j.Code != "timeout" {
				t.Errorf("%s is %s with the code %q after %d attempts", name, j.Status, j.Code, j.Attempts)
			}
			wantText(t, "the error", j.LastError, name+" timed out after 2s")
			dbtest.Eventually(t, "failed()", func() bool { return len(app.trace(name)) > attempts })
			wantText(t, "the events", strings.Join(app.trace(name), ", "), attemptsUpTo(attempts)+", failed ")
		}
	})
	t.Run("delay and backoff", func(t *testing.T) {
		n.wantWait(t, "delayed", 0, time.Hour)
		n.wantWait(t, "backoff", 2, 2*time.Hour)
	})
	t.Run("a person's retry runs the job", func(t *testing.T) {
		for _, want := range []fate{
			{"one try", "completed", 2, "", "attempt 1, failed DomainException, attempt 1"},
			{"expired", "completed", 2, "", "failed " + tooOften + ", attempt 1"},
			{"killed", "completed", 3, "", "attempt 1, failed " + tooOften + ", attempt 1"},
		} {
			n.changeJob(t, n.awaitNamed(want.name, labelledJob.hasEnded), "retry")
			app.wantFate(t, n, want)
		}
	})
	t.Run("the unique lock is released", func(t *testing.T) {
		app.dispatch("unique")
		app.awaitTrace(t, "unique", "attempt 1", "attempt 1")
	})

	wantSet(t, "failed_jobs", app.column("SELECT uuid FROM shop_failed_jobs"))
	wantSet(t, "inserted rows", app.column("SELECT number FROM shop_rows"), "7")
}

func TestLaravelRecipeWithItsScheduler(t *testing.T) {
	app := newLaravel(t)
	app.configure(recipe(t, "laravel.md", "belfry:work") + recipe(t, "laravel.md", "schedule:run"))
	app.edit("belfry.yaml", "schedule: ", "# schedule: ") // only the test starts runs
	app.run("config:cache").want(t, 0)
	n := app.serve()

	n.trigger("laravel.schedule").want(t, 200, "ok")

	app.wantFate(t, n, fate{"scheduled", "completed", 1, "", "attempt 1"})
}

func TestLaravelWorkerThroughADeploy(t *testing.T) {
	app := newLaravel(t)
	app.configure(`
pools:
  app: {command: php artisan belfry:work --sleep=0.1, size: 1}
jobs:
  laravel.default: {pool: app}
`)
	app.dispatch("state", "pid")
	app.run("scenario", "size").want(t, 0, "size 2\n")
	n := app.serve()

	first := app.awaitPIDs(1)[0]
	inOneWorker := "attempt 1, basket of 1, " + first + ", attempt 2, basket of 0, " + first
	app.wantFate(t, n, fate{"state", "completed", 2, "", inOneWorker})

	app.run("down").want(t, 0)
	app.dispatch("plain")
	created := n.awaitNamed("plain", func(labelledJob) bool { return true }).ScheduledAt
	n.awaitNamed("plain", func(j labelledJob) bool { return j.ScheduledAt.After(created) })
	app.run("scenario", "size").want(t, 0, "size 1\n")
	app.awaitTrace(t, "plain")
	app.run("up").want(t, 0)
	app.wantFate(t, n, fate{"plain", "completed", 1, "", "attempt 1"})

	app.run("queue:restart").want(t, 0)
	app.dispatch("pid")
	second := app.awaitPIDs(2)[1]
	app.wantFate(t, n, fate{"pid", "completed", 1, "", "attempt 1, " + first + ", attempt 1, " + second})
	if second == first {
		t.Error("the job after queue:restart ran in the old worker")
	}

	app.dispatch("hanging")
	app.awaitTrace(t, "hanging", "attempt 1")
	n.changeJob(t, n.awaitNamed("hanging", func(labelledJob) bool { return true }), "cancel")
	app.wantFate(t, n, fate{"hanging", "cancelled", 1, "", "attempt 1"})
}

func TestLaravelDispatchesThroughTheAPI(t *testing.T) {
	app := newLaravel(t)
	app.database = dbtest.SQLite(t)
	app.configure(recipe(t, "laravel.md", "belfry:work"))
	n := app.serve()
	app.edit(".env", "QUEUE_CONNECTION=belfry", "QUEUE_CONNECTION=belfry\nBELFRY_URL="+n.url+"\nBELFRY_TOKEN=wrong")

	app.run("scenario", "plain").want(t, 1, "403 Forbidden: the Bearer token")

	app.edit(".env", "=wrong", "="+app.apiToken)
	app.dispatch("waits", "chains")
	n.wantWait(t, "delayed", 0, time.Hour)
	n.wantWait(t, "backoff", 2, 2*time.Hour)
	app.awaitTrace(t, "chain", "attempt 1", "attempt 1", "catch", "failed DomainException")
	n.awaitNamed("chain", labelledJob.hasEnded)
	app.run("scenario", "size").want(t, 0, "size 2\n")
	wantSet(t, "the application's inbox", app.column("SELECT type FROM belfry_inbox"))
}
