package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

// erp is the soak's service. It notes each call in the ledger, as a command does.
type erp struct {
	t      *testing.T
	url    string
	ledger *os.File
	calls  atomic.Int64
	down   atomic.Bool
}

func startERP(t *testing.T, ledgerFile string) *erp {
	ledger, err := os.OpenFile(ledgerFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	check(t, err)
	t.Cleanup(func() { ledger.Close() })
	e := &erp{t: t, ledger: ledger}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{node}/{revision}", e.serve)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

func (e *erp) serve(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Task           string
		RunID          int64 `json:"run_id"`
		JobID          int64 `json:"job_id"`
		Attempt, Fence int64
		Payload        json.Number
	}
	if json.NewDecoder(r.Body).Decode(&call) != nil {
		return // the node died while it was sending
	}
	number := e.calls.Add(1)
	by := fmt.Sprint(r.PathValue("node"), "/", remoteMark, number)
	lock := cmp.Or(only(call.JobID != 0, noLock), call.Task)
	note := func(event string) {
		_, err := fmt.Fprintln(e.ledger, event, by, time.Now().UnixNano(), call.Task, lock,
			cmp.Or(call.JobID, call.RunID), call.Attempt, cmp.Or(call.Payload, "-"), call.Fence, r.PathValue("revision"))
		if err != nil {
			e.t.Error(err)
		}
	}

	note("begin")
	if e.down.Load() {
		note("failed")
		if number%2 == 0 {
			panic(http.ErrAbortHandler) // drops the connection
		}
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	// The rate holds back quick calls, and the concurrency a few slow ones in a row.
	work := 10 * time.Millisecond
	if number%16 < 4 {
		work = 400 * time.Millisecond
	}
	select {
	case <-time.After(work):
		note("ok")
		fmt.Fprintf(w, `{"by":%q}`, by)
	case <-r.Context().Done():
	}
}
