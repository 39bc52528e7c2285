package pool_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/pool"
)

type testPool struct {
	*pool.Pool
	t   *testing.T
	dir string
}

// newPool runs the worker of worker_test.go, which a script of the test's own finds in $WORKER.
func newPool(t *testing.T, options pool.Options) testPool {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	options.Name = "app"
	options.Script = cmp.Or(options.Script, `"$WORKER"`)
	options.Env = map[string]string{"WORKER": self, "GORACE": "atexit_sleep_ms=0"}
	options.Dir = t.TempDir()
	options.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	p, err := pool.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return testPool{p, t, options.Dir}
}

func input(do, fields string) action.Input {
	payload, _ := json.Marshal(map[string]string{"do": do, "fields": fields})
	return action.Input{Task: "mail", JobID: 7, Payload: payload}
}

func (p testPool) call(do, fields string) action.Outcome {
	return action.Run(p.t.Context(), p.Pool, input(do, fields), time.Minute)
}

// pid makes a call that must succeed, and returns the process id in its answer.
func (p testPool) pid(do string) int {
	p.t.Helper()
	out := p.call(do, "")
	var result struct{ PID int }
	if err := json.Unmarshal(out.Result, &result); out.Status != action.OK || err != nil {
		p.t.Errorf("the call %q ended as %+v", do, out)
	}
	return result.PID
}

func (p testPool) touch(name string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), nil, 0o600); err != nil {
		p.t.Fatal(err)
	}
}

func (p testPool) await(state pool.State, n int) {
	p.t.Helper()
	dbtest.Eventually(p.t, fmt.Sprintf("%d workers that are %s", n, state), func() bool {
		found := 0
		for _, w := range p.Status().Workers {
			if w.State == state {
				found++
			}
		}
		return found == n
	})
}

func awaitGone(t *testing.T, pid int) {
	t.Helper()
	dbtest.Eventually(t, "the end of the process", func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func wantFailure(t *testing.T, out action.Outcome, code, text string) {
	t.Helper()
	if out.Status != action.Failed || out.Code != code || !strings.Contains(out.Message, text) {
		t.Errorf("got %+v, want the error %s with %q", out, code, text)
	}
	if out.NotStarted != (code == pool.CodeDown) {
		t.Errorf("NotStarted is %t with the code %s", out.NotStarted, code)
	}
}

func TestOneWorkerTakesCallAfterCallUntilThePoolCloses(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{})
	first := p.pid("")
	if second := p.pid(""); second != first {
		t.Errorf("the calls went to the processes %d and %d", first, second)
	}
	if workers := p.Status().Workers; len(workers) != 1 || workers[0].Calls != 2 || workers[0].State != pool.Idle {
		t.Errorf("workers: %+v", workers)
	}
	_ = p.Close()
	awaitGone(t, first)
}

func TestEachOfManyCallsGetsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{Size: 3, MaxJobs: 40})
	var callers sync.WaitGroup
	for caller := range 10 {
		callers.Go(func() {
			for i := range 20 {
				// Every tenth worker answers twice or leaves, which must not touch the next call.
				do := [10]string{"twice", "", "", "", "", "leave"}[i%10]
				mark := fmt.Sprintf(`,"mark":"%d-%d"`, caller, i)
				if out := p.call(do, mark); out.Status != action.OK || !strings.Contains(string(out.Result), mark) {
					t.Errorf("the call%s ended as %+v", mark, out)
				}
				if n := len(p.Status().Workers); n > 3 {
					t.Errorf("there are %d workers", n)
				}
			}
		})
	}
	callers.Wait()
}

func TestAWorkerIsReplacedAtItsLimits(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]pool.Options{
		"max_jobs":   {MaxJobs: 1},
		"max_memory": {MaxMemory: 150 << 20, Script: `"$WORKER"; exit`},
		"max_age":    {MaxAge: 300 * time.Millisecond},
		"idle":       {Idle: 300 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPool(t, options)
			do := map[string]string{"max_memory": "leak"}[name]
			first := p.pid(do)
			awaitGone(t, first)
			if p.pid("") == first {
				t.Error("the same worker answered")
			}
		})
	}
}

func TestReplaceWaitsForTheCallInHand(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{})
	answered := make(chan int)
	go func() { answered <- p.pid("wait") }()
	p.await(pool.Busy, 1)
	if work := p.Status().Workers[0].Work; work != (pool.Work{Task: "mail", JobID: 7}) {
		t.Errorf("the call in hand is %+v", work)
	}
	idle := p.pid("")

	p.Replace()
	awaitGone(t, idle)
	p.touch("go")
	awaitGone(t, <-answered)
}

func TestAvailableStartsWorkersAndCountsTheIdleOnes(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{Size: 2})
	changed := make(chan struct{}, 1)
	defer p.Notify(changed)()
	if ready, coming := p.Available(5); ready != 0 || !coming {
		t.Fatalf("a cold pool has %d ready, coming %t", ready, coming)
	}
	for ready := 0; ready < 2; ready, _ = p.Available(5) {
		<-changed
	}
	if ready, coming := p.Available(5); ready != 2 || coming {
		t.Errorf("a full pool has %d ready, coming %t", ready, coming)
	}
}

func TestAPoolThatCannotStartSaysWhyAndRecoversByItself(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{Hide: []string{"a-long-secret"}, Script: `
		test -e mended || { echo 'PHP Parse error:  syntax error near a-long-secret in /a.php on line 3' >&2; exit 255; }
		"$WORKER"`})

	wantFailure(t, p.call("", ""), pool.CodeDown, "before it was ready: Parse error")
	if down := p.Status().Down; !strings.Contains(down, "syntax error") || strings.Contains(down, "a-long-secret") {
		t.Errorf("the pool is down with %q", down)
	}

	p.touch("mended")
	dbtest.Eventually(t, "the pool to recover", func() bool { return p.Status().Down == "" })
	p.pid("")
}

func TestTheDeathOfASpareWorkerIsNoOutage(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{})
	p.Available(1)
	dbtest.Eventually(t, "the worker to prove good", func() bool { return p.Status().Proven })
	if err := syscall.Kill(p.Status().Workers[0].PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	dbtest.Eventually(t, "the worker to be gone", func() bool { return len(p.Status().Workers) == 0 })
	if down := p.Status().Down; down != "" {
		t.Errorf("the pool is down: %s", down)
	}
}

func TestAWorkerThatIsOfNoUseCostsNoAttempt(t *testing.T) {
	t.Parallel()
	for text, options := range map[string]pool.Options{
		`did not print the line {"ready":1} within 50ms`: {Script: "sleep 600", StartTimeout: 50 * time.Millisecond},
		"speaks version 2":      {Script: `echo '{"ready":2}'; sleep 600`},
		"before it read a call": {Script: `echo '{"ready":1}'; sleep 0.05`},
		"not found":             {Script: "no-such-program"},
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			wantFailure(t, newPool(t, options).call("", ""), pool.CodeDown, text)
		})
	}
}

func TestACancelEndsTheWorkerWithItsChildren(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{Size: 1})
	child := p.pid("fork")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		p.await(pool.Busy, 1)
		cancel()
	}()
	wantFailure(t, action.Run(ctx, p.Pool, input("hang", ""), time.Minute), action.CodeCancelled, "cancelled")
	awaitGone(t, child)
	p.pid("")
}

func TestAWorkerThatExitsLeavesNoChild(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{MaxJobs: 1})
	awaitGone(t, p.pid("fork"))
}
