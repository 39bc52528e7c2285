package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestListsOfLargeJobsAreWholeAndInOrder(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		nothing := action.Func(func(context.Context, action.Input) error { return errors.ErrUnsupported })
		must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "big", Action: nothing}))
		var newestFirst []int64
		for i := range 12 {
			payload := fmt.Appendf(nil, `"needle%s"`, strings.Repeat("x", i%2*900_000))
			ids, err := s.runner.Jobs.Enqueue(t.Context(), job.Request{Type: "big", Payload: payload})
			must(t, err)
			newestFirst = append(ids, newestFirst...)
		}

		var listed []int64
		var bytes int
		for after := new(""); after != nil; {
			page := decode[struct {
				Items []job.Job
				Next  *string
			}](s.withToken(apiSecret).get("/api/v1/jobs?limit=11&after=" + *after).want(http.StatusOK))
			for _, j := range page.Items {
				listed = append(listed, j.ID)
				bytes += len(j.Payload)
			}
			after = page.Next
		}
		if diff := cmp.Diff(newestFirst, listed); diff != "" || bytes != 12*len(`"needle"`)+6*900_000 {
			t.Errorf("%d bytes of payloads; jobs (-want +got):\n%s", bytes, diff)
		}
		s.signedIn(auth.Admin).get("/jobs").want(http.StatusOK, "needlexxx")
	})
}

func TestAJobsPageShortensOldOutputsAndTheAPIDoesNot(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "loud", Action: action.Command{}}))
	ids, err := s.runner.Jobs.Enqueue(t.Context(), job.Request{Type: "loud"})
	must(t, err)
	const attempts = 6
	for number := 1; number <= attempts; number++ {
		output := fmt.Sprintf("start-%d %s end-%[1]d", number, strings.Repeat("x", 900_000))
		_, err := s.node.DB.ExecContext(t.Context(), `INSERT INTO belfry_job_attempts
			(job_id, number, node_name, due_at, started_at, ended_at, status, code, message, output)
			VALUES (?1, ?2, '', ?3, ?3, ?3, 'error', '', '', ?4)`, ids[0], number, time.Now().UTC(), []byte(output))
		must(t, err)
	}
	path := fmt.Sprint("/jobs/", ids[0])

	s.signedIn(auth.Admin).get(path).want(http.StatusOK, "end-1", "has all of it", "start-3", "start-6").without("start-2")

	detail := decode[struct {
		Payload json.RawMessage
		History []job.Attempt
	}](s.withToken(apiSecret).get("/api/v1"+path).want(http.StatusOK, "start-1"))
	if len(detail.History) != attempts || len(detail.Payload) == 0 {
		t.Errorf("%d attempts and the payload %q", len(detail.History), detail.Payload)
	}
}

func TestPagesNameAFullDisk(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), Options{})
	admin := s.signedIn(auth.Admin)
	limitPages := func(pages int) {
		_, err := s.node.DB.ExecContext(t.Context(), fmt.Sprint("PRAGMA max_page_count = ", pages))
		must(t, err)
	}
	limitPages(1)
	if s.node.DB.SaveRunOutput(t.Context(), db.SaveRunOutputParams{RunID: 1, Output: make([]byte, 1<<20)}) == nil {
		t.Fatal("a full database took a write")
	}

	admin.get("/").want(http.StatusOK, "disk is full", s.node.DB.Address.Path).without("All is well", `aria-label=": `)
	s.stranger().get("/healthz").want(http.StatusServiceUnavailable, "disk is full").without(s.node.DB.Address.Path)

	limitPages(1 << 20)
	admin.get("/").want(http.StatusOK).without("disk is full")
}

// onWrite calls a function before each part of an answer is sent.
type onWrite struct {
	http.ResponseWriter
	call func()
}

func (w onWrite) Write(p []byte) (int, error) {
	w.call()
	return w.ResponseWriter.Write(p)
}

func TestAListThatFailsHalfwayDoesNotPassForWhole(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "big", Action: action.Command{}}))
	large := job.Request{Type: "big", Payload: fmt.Appendf(nil, "%q", strings.Repeat("x", 900_000))}
	_, err := s.runner.Jobs.Enqueue(t.Context(), slices.Repeat([]job.Request{large}, 6)...)
	must(t, err)
	breakTable := sync.OnceFunc(func() {
		if _, err := s.node.DB.ExecContext(t.Context(), "ALTER TABLE belfry_jobs RENAME TO gone"); err != nil {
			t.Error(err)
		}
	})
	breaking := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+apiSecret)
		s.ServeHTTP(onWrite{w, breakTable}, r)
	}))
	defer breaking.Close()

	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, breaking.URL+"/api/v1/jobs", nil)
	must(t, err)
	resp, err := breaking.Client().Do(req)
	must(t, err)
	defer resp.Body.Close()

	if n, err := io.Copy(io.Discard, resp.Body); n == 0 || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %d bytes and then %v, want the first jobs and a broken connection", n, err)
	}
}
