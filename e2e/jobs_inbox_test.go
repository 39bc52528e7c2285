package e2e

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestAnApplicationEnqueuesInItsOwnTransaction(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(`
jobs:
  payment: {command: 'echo "$(cat)" >>worked'}
`)
		n := s.serve()
		app := openShop(t, s.database)
		app.exec("CREATE TABLE payments (order_id INT)")
		pay := func(order string, commit bool) {
			tx, err := app.pool.Begin()
			check(t, err)
			_, err = tx.Exec("INSERT INTO belfry_inbox (type, payload) VALUES ('payment', ?)", `{"order":`+order+`}`)
			check(t, err)
			_, err = tx.Exec("INSERT INTO payments VALUES (?)", order)
			check(t, err)
			if commit {
				check(t, tx.Commit())
			} else {
				check(t, tx.Rollback())
			}
		}

		pay("7", false)
		pay("8", true)
		app.exec(`INSERT INTO belfry_inbox (type, payload) VALUES ('payment', '{order: 9}'), ('refund', '{}')`)

		anyJob := func(job) bool { return true }
		n.awaitJob("status=completed", "the committed job", anyJob)
		wantText(t, "the bad row's error", n.awaitJob("status=failed", "the bad row's job", anyJob).LastError, "JSON")
		var all []string
		for _, j := range list[job](n, "/jobs") {
			all = append(all, j.Type+" "+j.Status)
		}
		wantSet(t, "jobs", all, "payment completed", "payment failed", "refund pending")
		wantSet(t, "payloads worked", s.lines("worked"), `{"order":8}`)
		wantSet(t, "payments", app.column("SELECT order_id FROM payments"), "8")
	})
}

func TestAnOpenTransactionHoldsUpNoOtherJobAndIsNotMissed(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	s.configure(`
jobs:
  payment: {command: 'echo "$(cat)" >>worked'}
`)
	s.serve()
	app := openShop(t, s.database)
	const insert = "INSERT INTO belfry_inbox (type, payload) VALUES ('payment', ?)"
	slow, err := app.pool.BeginTx(t.Context(), nil)
	check(t, err)
	_, err = slow.Exec(insert, `"slow"`)
	check(t, err)

	app.exec(insert, `"quick"`)
	dbtest.Eventually(t, "the later row's job", func() bool { return len(s.lines("worked")) > 0 })
	wantSet(t, "payloads worked before the commit", s.lines("worked"), `"quick"`)

	check(t, slow.Commit())
	dbtest.Eventually(t, "the earlier row's job", func() bool { return len(s.lines("worked")) > 1 })
	wantSet(t, "payloads worked", s.lines("worked"), `"quick"`, `"slow"`)
}
