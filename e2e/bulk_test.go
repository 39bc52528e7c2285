package e2e

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const idleJobs = "workers: 0\njobs: {mail: {command: 'true'}}\n"

// formClient is signed in as admin, and has no browser.
func (n *node) formClient() *http.Client {
	n.t.Helper()
	jar, err := cookiejar.New(nil)
	check(n.t, err)
	client := &http.Client{Jar: jar}
	answer, err := client.PostForm(n.url+"/login", url.Values{"username": {"admin"}, "password": {n.password}})
	check(n.t, err)
	check(n.t, answer.Body.Close())
	return client
}

func TestABulkActionSurvivesTheKillOfItsNode(t *testing.T) {
	const jobs = 10_000
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(idleJobs + "node_timeout: " + nodeTimeout.String())
		s.importJobs("mail", jobs)
		doomed := s.serve()
		client := doomed.formClient()
		stored := openShop(t, s.database)
		audited := func() []string { return stored.column("SELECT detail FROM belfry_audit WHERE action = 'job.cancel'") }

		var posting sync.WaitGroup
		posting.Go(func() {
			// The kill may cut this request off.
			if answer, err := client.PostForm(doomed.url+"/jobs/cancel", url.Values{"all": {"1"}, "confirm": {"1"}}); err == nil {
				answer.Body.Close()
			}
		})
		dbtest.Eventually(t, "the first batch", func() bool { return len(audited()) > 0 })
		doomed.kill()
		posting.Wait()
		wantText(t, "the audit entry at the kill", audited()[0], "so far")
		late := s.enqueue("mail")

		other := s.serve()
		// The whole of it can take a busy machine longer than one wait allows.
		for soFar := audited()[0]; soFar != "10,000 jobs"; soFar = audited()[0] {
			dbtest.Eventually(t, "the action to go on from "+soFar, func() bool { return audited()[0] != soFar })
		}

		wantSet(t, "who began it", stored.column("SELECT who FROM belfry_audit WHERE action = 'job.cancel'"), "admin")
		wantSet(t, "jobs in the audit log", stored.column("SELECT COUNT(*) FROM belfry_audit_names WHERE record_id > 0"),
			strconv.Itoa(jobs))
		if pending := list[job](other, "/jobs?status=pending"); len(pending) != 1 || pending[0].ID.String() != late {
			t.Errorf("%d jobs are pending, want only job %s", len(pending), late)
		}
	})
}

func TestBackAfterAConfirmedActionShowsTheList(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	s.configure(idleJobs)
	s.importJobs("mail", 3)
	b := s.serve().signIn()
	b.visit("/jobs?status=pending")
	b.press("Cancel all")
	b.see("Cancel 3 jobs?")
	s.enqueue("mail")
	b.press("Cancel 3 jobs")
	b.told("Cancelled 3 jobs")

	_, err := b.page.GoBack()
	check(t, err)

	b.see("1 job", "#4")
	wantText(t, "the address", b.page.URL(), "/jobs?status=pending")
}

func TestBackAfterRemovingAUserShowsTheUsers(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	s.configure("")
	n := s.serve()
	added, err := n.formClient().PostForm(n.url+"/users", url.Values{
		"username": {"vera"}, "password": {s.password}, "role": {"viewer"},
	})
	check(t, err)
	check(t, added.Body.Close())
	b := n.signIn()
	b.visit("/users/2")
	b.press("Remove: vera")
	b.press("Remove user")
	b.told("Removed vera")

	_, err = b.page.GoBack()
	check(t, err)

	b.see("Users", "admin")
}
