package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// These tests follow docs/symfony.md. The messages are in clients/php/tests/apps/symfony/src/ScenarioCommand.php.

func newSymfony(t *testing.T) phpApp {
	app := newPHPApp(t, "Symfony/Bundle/FrameworkBundle", "Symfony/Component/Messenger", "Doctrine/DBAL", "Doctrine/Persistence")
	app.script = "bin/console"
	app.link("bin/console", "../clients/php/tests/apps/symfony/console.php")
	app.write(".env", "MESSENGER_TRANSPORT_DSN=belfry://\nDATABASE_URL="+app.database+"\n")
	app.exec("CREATE TABLE shop_trace (id SERIAL, name TEXT, event TEXT)")
	return app
}

func TestMessengerDoesWhatItsManualSays(t *testing.T) {
	app := newSymfony(t)
	// A worker's death is the one error after which Belfry's own back-off applies.
	app.configure(`
pools:
  app: {command: php bin/console belfry:work, size: 2}
jobs:
  messenger.async: {pool: app, backoff: 1ms}
  messenger.many_tries: {pool: app}
  messenger.slow: {pool: app}
`)
	app.dispatch("plain", "kinds", "transactions", "retries", "waits", "deaths")
	wantSet(t, "messages that were rolled back", app.column("SELECT id FROM belfry_inbox WHERE payload LIKE '%rolled back%'"))
	wantSet(t, "labels", app.column("SELECT DISTINCT label FROM belfry_inbox"), `SymfonyApp\Probe`, `SymfonyApp\Bulk`)
	n := app.serve()

	// The handler "audit" succeeds at once, and so never runs twice.
	const thrown, once = "DomainException: no such order", "start, audit"
	again := func(times int) string { return once + strings.Repeat(", start", times) }
	for _, want := range []fate{
		{"plain", "completed", 1, "", once},
		{"committed", "completed", 1, "", once},
		{"child of parent", "completed", 1, "", once},
		{"good bulk", "completed", 1, "", "batch of 1"},
		{"bad bulk", "failed", 3, thrown, "batch of 1, batch of 1, batch of 1, failed"},
		{"third try", "completed", 3, "", again(2)},
		{"exhausted", "failed", 3, thrown, again(2) + ", failed"},
		{"unrecoverable", "failed", 1, "the card is refused", once + ", failed"},
		{"recoverable", "completed", 5, "", again(4)},
		{"twelve tries", "completed", 12, "", again(11)},
		{"killed once", "completed", 2, "", "start, " + once},
		{"killed at last", "failed", 4, "the worker died", again(2) + ", failed"},
	} {
		t.Run(want.name, func(t *testing.T) { app.wantFate(t, n, want) })
	}

	t.Run("bytes that are not UTF-8", func(t *testing.T) { app.awaitTrace(t, "binary", "start", "audit") })
	t.Run("delay and backoff", func(t *testing.T) {
		n.wantWait(t, "delayed", 0, time.Hour)
		n.wantWait(t, "backoff", 1, 2*time.Hour)
	})
	t.Run("a person's retry starts the retries again", func(t *testing.T) {
		n.changeJob(t, n.awaitNamed("exhausted", labelledJob.hasEnded), "retry")
		app.wantFate(t, n, fate{"exhausted", "completed", 5, "", again(2) + ", failed, start, start"})
	})

	wantSet(t, "the failure transport", app.column("SELECT id FROM belfry_inbox WHERE type = 'messenger.failed'"))
}

func TestMessengerWorkerThroughADeploy(t *testing.T) {
	app := newSymfony(t)
	app.configure("workers: 1\n" + recipe(t, "symfony.md", "belfry:work"))
	app.dispatch("state", "pid")
	app.run("scenario", "size").want(t, 0, "size 2\n")
	n := app.serve()

	first := app.awaitPIDs(1)[0]
	attempt := "start, basket of 1, " + first
	app.wantFate(t, n, fate{"state", "completed", 2, "", attempt + ", audit, " + attempt})

	app.run("messenger:stop-workers").want(t, 0)
	app.dispatch("pid")
	second := app.awaitPIDs(2)[1]
	app.wantFate(t, n, fate{"pid", "completed", 1, "", "start, " + first + ", audit, start, " + second + ", audit"})
	if second == first {
		t.Error("the message after messenger:stop-workers ran in the old worker")
	}

	app.dispatch("hanging")
	app.awaitTrace(t, "hanging", "start")
	n.changeJob(t, n.awaitNamed("hanging", func(labelledJob) bool { return true }), "cancel")
	app.wantFate(t, n, fate{"hanging", "cancelled", 1, "", "start"})
}

func TestMessengerSendsThroughTheAPI(t *testing.T) {
	app := newSymfony(t)
	app.database = dbtest.SQLite(t)
	app.configure(recipe(t, "symfony.md", "belfry:work"))
	n := app.serve()
	app.edit(".env", "belfry://", "belfry://?url="+n.url+"&token="+app.apiToken)

	app.dispatch("plain")
	app.wantFate(t, n, fate{"plain", "completed", 1, "", "start, audit"})

	app.run("scenario", "waits").want(t, 1, "messenger.slow") // a type that belfry.yaml lacks
	n.wantWait(t, "delayed", 0, time.Hour)
	wantSet(t, "the application's inbox", app.column("SELECT type FROM belfry_inbox"))
}
