package job_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// queue is a node with shorthands for jobs.
type queue struct {
	*runnertest.Node
	t *testing.T
}

func eachQueue(t *testing.T, test func(t *testing.T, q queue)) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) { test(t, queue{n, t}) })
}

func (q queue) define(types ...job.Type) { q.Must(q.Jobs.Define(q.t.Context(), types...)) }

func (q queue) add(req job.Request) int64 {
	q.t.Helper()
	ids, err := q.Jobs.Enqueue(q.t.Context(), req)
	q.Must(err)
	return ids[0]
}

func (q queue) work() int {
	q.t.Helper()
	started, err := q.Jobs.Work(q.t.Context(), 100)
	q.Must(err)
	return started
}

func (q queue) get(id int64) job.Job {
	q.t.Helper()
	j, err := q.Jobs.Get(q.t.Context(), id)
	q.Must(err)
	return j
}

func (q queue) count(status job.Status) int {
	n, err := q.Jobs.Count(q.t.Context(), job.Filter{Status: status})
	q.Must(err)
	return n
}

func (q queue) serve() {
	ctx, stop := context.WithCancel(q.t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { q.Jobs.Serve(ctx) })
	q.t.Cleanup(func() { stop(); serving.Wait() })
}

func (q queue) await(id int64, status job.Status) {
	q.t.Helper()
	dbtest.Eventually(q.t, fmt.Sprintf("job %d is %s", id, status), func() bool { return q.get(id).Status == status })
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestPayloadAndResultStayExact(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "echo", Action: action.Command{Script: "cat"}})
		const payload = `{"big":9007199254740993,"price":1.10,"text":"á😀'\\<b>"}`
		id := q.add(job.Request{Type: "ECHO", Payload: json.RawMessage(" " + payload + "\n")})

		q.work()

		got := q.get(id)
		equal(t, "job", "completed 1 "+payload+payload,
			fmt.Sprintf("%s %d %s%s", got.Status, got.Attempts, got.Payload, got.Result))
	})
}

func TestManyOfTheLargestPayloadsFitInOneCall(t *testing.T) {
	q := queue{runnertest.Open(t, dbtest.MySQL(t)), t}
	q.define(job.Type{Name: "a", Action: runnertest.Nothing})
	reqs := make([]job.Request, 17)
	for i := range reqs {
		reqs[i] = job.Request{Type: "a", Payload: []byte(`"` + strings.Repeat("'", 1<<20-2) + `"`)}
	}
	ids, err := q.Jobs.Enqueue(t.Context(), reqs...)
	q.Must(err)
	equal(t, "size", 1<<20, len(q.get(ids[16]).Payload))
}

func TestIDsAreRightWhenTheyDoNotRiseByOne(t *testing.T) {
	q := queue{runnertest.Open(t, dbtest.MySQL(t)+"?auto_increment_increment=7"), t}
	q.define(job.Type{Name: "a", Action: runnertest.Nothing}, job.Type{Name: "b", Action: runnertest.Nothing})
	ids, err := q.Jobs.Enqueue(t.Context(),
		job.Request{Type: "a", Payload: []byte("0")}, job.Request{Type: "b", Payload: []byte("1")},
		job.Request{Type: "a", Payload: []byte("2")})
	q.Must(err)
	equal(t, "ids", []int64{1, 8, 15}, ids)
	for i, id := range ids {
		equal(t, "payload", fmt.Sprint(i), string(q.get(id).Payload))
	}
}

func TestDefaultBackOffUntilTheLastAttempt(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		keys := map[string]bool{}
		q.define(job.Type{Name: "sync", Action: action.Func(func(_ context.Context, in action.Input) error {
			keys[in.IdempotencyKey] = true
			_, _ = fmt.Fprintf(in.Output, "try %d\xff", in.Attempt)
			return errors.New("not ready for buyer17@example.com\nmore")
		})})
		id := q.add(job.Request{Type: "sync"})
		q.work()

		for _, seconds := range []int{60, 120, 240, 480, 960, 1920, 3600, 3600, 3600} {
			q.Clock.Advance(time.Duration(seconds-1) * time.Second)
			equal(t, "started a second early", 0, q.work())
			q.Clock.Advance(time.Second)
			equal(t, "started when due", 1, q.work())
		}

		got := q.get(id)
		equal(t, "job", "failed 10 not ready for b***@example.com",
			fmt.Sprint(got.Status, " ", got.Attempts, " ", got.LastError))
		attempts, err := q.Jobs.Attempts(t.Context(), id)
		q.Must(err)
		equal(t, "last output", "try 10\uFFFD", attempts[9].Output)
		equal(t, "idempotency keys", 1, len(keys))
	})
}

func TestUniqueTypeIgnoresKeyOrderAndSpacing(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Unique: true, Action: runnertest.Nothing})
		add := func(payload string) int64 { return q.add(job.Request{Type: "a", Payload: []byte(payload)}) }
		equal(t, "ids", []int64{1, 1, 2}, []int64{
			add(`{"a":9007199254740993,"b":{"x":1,"y":2}}`),
			add(`{ "b": {"y":2, "x":1}, "a": 9007199254740993 }`),
			add(`{"a":9007199254740992,"b":{"x":1,"y":2}}`),
		})
	})
}

func TestBulkRetryGoesOnPastAPendingTwin(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: action.Command{Script: "exit 65"}})
		for _, key := range []string{"x", "y", "z"} {
			q.add(job.Request{Type: "a", UniqueKey: key})
		}
		q.work()
		twin := q.add(job.Request{Type: "a", UniqueKey: "y"})

		report, err := q.Jobs.Retry(t.Context(), job.Filter{Status: job.Failed})

		q.Must(err)
		equal(t, "report", job.Report{Done: 2, Merged: []job.Merge{{ID: 2, Into: twin}}}, report)
	})
}

func TestFiltersByKeyAndCauseSpanTypesAndStatuses(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		refuse := action.Func(func(context.Context, action.Input) error { return action.Permanent(errors.New("refused")) })
		q.define(job.Type{Name: "a", Action: refuse}, job.Type{Name: "b", Action: refuse})
		a, b := q.add(job.Request{Type: "a", UniqueKey: "k"}), q.add(job.Request{Type: "b", UniqueKey: "k"})
		q.work()
		pending := q.add(job.Request{Type: "a", UniqueKey: "k"})
		cause := q.get(a).Cause

		for _, c := range []struct {
			filter job.Filter
			want   []int64
		}{
			{job.Filter{UniqueKey: "k"}, []int64{pending, b, a}},
			{job.Filter{UniqueKey: "k", Type: "b"}, []int64{b}},
			{job.Filter{UniqueKey: "k", Status: job.Pending}, []int64{pending}},
			{job.Filter{UniqueKey: "k", Status: job.Processing}, nil},
			{job.Filter{UniqueKey: "k", Status: job.Failed}, []int64{b, a}},
			{job.Filter{Cause: cause}, []int64{b, a}},
			{job.Filter{Cause: cause, Type: "a", Status: job.Failed}, []int64{a}},
			{job.Filter{Cause: cause, Status: job.Pending}, nil},
		} {
			jobs, err := q.Jobs.List(t.Context(), c.filter, 0, 10)
			q.Must(err)
			var got []int64
			for _, j := range jobs {
				got = append(got, j.ID)
			}
			equal(t, fmt.Sprintf("jobs under %+v", c.filter), c.want, got)
		}
	})
}

func TestACausesExampleIsOfAJobThatIsStillFailed(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: action.Command{Script: `echo "job $BELFRY_JOB_ID is refused" >&2; exit 65`}})
		ids := []int64{q.add(job.Request{Type: "a"}), q.add(job.Request{Type: "a"}), q.add(job.Request{Type: "a"})}
		q.work()
		_, err := q.Jobs.Cancel(t.Context(), job.Filter{IDs: []int64{ids[0], ids[2]}})
		q.Must(err)

		causes, err := q.Jobs.Causes(t.Context())
		q.Must(err)
		left := q.get(ids[1])
		equal(t, "causes", []job.Cause{{Type: "a", Cause: left.Cause, Example: left.LastError, Count: 1}}, causes)
	})
}

func TestBadRequestAddsNothing(t *testing.T) {
	q := queue{runnertest.Open(t, dbtest.SQLite(t)), t}
	q.define(job.Type{Name: "a", Action: runnertest.Nothing})
	for says, bad := range map[string]job.Request{
		`job 2: unknown job type "b": the types are a`: {Type: "b"},
		"job 2: invalid job: payload is not JSON":      {Type: "a", Payload: []byte("{order: 7}")},
		"payload is over the limit of 1 MiB":           {Type: "a", Payload: make([]byte, 1<<20+1)},
		"priority is 0 to 255":                         {Type: "a", Priority: new(256)},
		"unique_key has 192 bytes":                     {Type: "a", UniqueKey: strings.Repeat("k", 192)},
	} {
		_, err := q.Jobs.Enqueue(t.Context(), job.Request{Type: "a"}, bad)
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	equal(t, "jobs", 0, q.count(""))
}

func TestImportIsSafeToRepeat(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: runnertest.Nothing})
		for _, want := range []string{"2 false", "0 true"} {
			reqs := []job.Request{{Type: "a"}, {Type: "a", UniqueKey: "k"}, {Type: "a", UniqueKey: "k"}}
			added, repeated, err := q.Jobs.Import(t.Context(), reqs)
			q.Must(err)
			equal(t, "added and repeated", want, fmt.Sprint(added, repeated))
			q.work()
		}
		equal(t, "jobs", 2, q.count(""))
	})
}

func TestRetentionRemovesOnlyJobsThatEndedLongAgo(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "ok", Action: runnertest.Nothing})
		q.define(job.Type{Name: "bad", Action: action.Command{Script: "exit 65"}})
		late := q.add(job.Request{Type: "ok", Delay: 10 * 24 * time.Hour})
		q.add(job.Request{Type: "ok"})
		bad := q.add(job.Request{Type: "bad"})
		q.add(job.Request{Type: "ok", Delay: 99 * 24 * time.Hour})
		q.work()
		q.After(10 * 24 * time.Hour)
		q.work()

		q.After(21 * 24 * time.Hour)

		equal(t, "left", []int{1, 1, 0}, []int{q.count(job.Pending), q.count(job.Completed), q.count(job.Failed)})
		equal(t, "the one that ended late", job.Completed, q.get(late).Status)
		causes, err := q.Jobs.Causes(t.Context())
		attempts, err2 := q.Jobs.Attempts(t.Context(), bad)
		q.Must(errors.Join(err, err2))
		equal(t, "causes and attempts", 0, len(causes)+len(attempts))
	})
}
