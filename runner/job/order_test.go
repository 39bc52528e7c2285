package job_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// calls is an action that notes its payloads, and fails for good on the payload "bad".
type calls struct {
	mu       sync.Mutex
	payloads []string
}

func (c *calls) Do(_ context.Context, in action.Input) action.Outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.payloads = append(c.payloads, string(in.Payload))
	if string(in.Payload) == `"bad"` {
		return action.Outcome{Status: action.Failed, Permanent: true, Message: "refused"}
	}
	return action.Outcome{Status: action.OK}
}

func (c *calls) seen() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.payloads, " ")
}

// defineShop defines the types order and payment.
func (q queue) defineShop() *calls {
	c := &calls{}
	q.define(job.Type{Name: "order", Action: c}, job.Type{Name: "payment", Action: c})
	return c
}

func ordered(typeName, payload string) job.Request {
	return job.Request{Type: typeName, OrderKey: "1042", Payload: []byte(payload)}
}

func (q queue) inOrder() (ids []int64) {
	jobs, err := q.Jobs.InOrder(q.t.Context(), "1042", 1000)
	q.Must(err)
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	return ids
}

func (q queue) cancelJobs(f job.Filter) int {
	report, err := q.Jobs.Cancel(q.t.Context(), f)
	q.Must(err)
	return report.Done
}

func TestOneTickWorksAKeyAcrossTypesWhateverThePriority(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		c := q.defineShop()
		for i, name := range []string{"order", "payment", "payment", "order", "payment"} {
			req := ordered(name, fmt.Sprint(i))
			req.Priority = new(200 - i)
			q.add(req)
		}
		equal(t, "started", 5, q.work())
		equal(t, "calls", "0 1 2 3 4", c.seen())
	})
}

func TestJobsWhoseTurnHasJustComeWaitForMoreUrgentOnes(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		const atOnce = 3
		var mu sync.Mutex
		priorityByFence := map[int64]string{}
		q.define(job.Type{Name: "order", Concurrency: atOnce, Action: action.Func(func(_ context.Context, in action.Input) error {
			mu.Lock()
			defer mu.Unlock()
			priorityByFence[in.Fence] = string(in.Payload)
			return nil
		})})
		for i := range atOnce {
			key := fmt.Sprint(i)
			q.add(job.Request{Type: "order", OrderKey: key, Priority: new(1), Payload: []byte("1")})
			q.add(job.Request{Type: "order", OrderKey: key, Priority: new(3), Payload: []byte("3")})
			q.add(job.Request{Type: "order", Priority: new(2), Payload: []byte("2")})
		}

		q.work()

		var started []string
		for _, fence := range slices.Sorted(maps.Keys(priorityByFence)) {
			started = append(started, priorityByFence[fence])
		}
		equal(t, "priorities in the order of the starts", "111222333", strings.Join(started, ""))
	})
}

func TestAFailedJobHoldsBackItsKeyPastTheRetention(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		c := q.defineShop()
		order := q.add(ordered("order", `"bad"`))
		q.work()
		unordered := q.add(job.Request{Type: "order", Payload: []byte(`"bad"`)})
		payment := q.add(ordered("payment", "1"))
		q.add(job.Request{Type: "payment", OrderKey: "1043", Payload: []byte("2")})
		q.work()

		q.After(400 * 24 * time.Hour)
		_, err := q.Jobs.Get(t.Context(), unordered)
		equal(t, "the failed job without a key is removed", true, errors.Is(err, job.ErrNotFound))
		equal(t, "started", 0, q.work())
		equal(t, "the payment waits for", order, q.get(payment).WaitsFor)

		q.cancelJobs(job.Filter{IDs: []int64{order}})
		q.work()
		equal(t, "calls", `"bad" "bad" 2 1`, strings.Replace(c.seen(), `2 "bad"`, `"bad" 2`, 1))
	})
}

func TestAJobIsDueOnlySinceItsTurnCame(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.defineShop()
		oldestDue := func() *time.Time {
			stats, err := q.Jobs.Stats(t.Context())
			q.Must(err)
			return stats[slices.IndexFunc(stats, func(s job.Stats) bool { return s.Type == "payment" })].OldestDue
		}
		order := q.add(ordered("order", `"bad"`))
		q.add(ordered("payment", "1"))
		q.work()
		q.After(3 * time.Hour)
		equal(t, "while it waits", nil, oldestDue())

		q.cancelJobs(job.Filter{IDs: []int64{order}})
		equal(t, "once it may start", new(q.Clock.Now()), oldestDue())
	})
}

func TestCancelAllAndRetryAllKeepALongKeyInOrder(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.defineShop()
		pair := []job.Request{ordered("order", ""), ordered("payment", "")}
		ids, err := q.Jobs.Enqueue(t.Context(), slices.Repeat(pair, 110)...)
		q.Must(err)
		equal(t, "cancelled", len(ids), q.cancelJobs(job.Filter{Status: job.Pending}))
		later := q.add(ordered("order", ""))

		var toRetry []int64
		for some, err := range q.Jobs.IDsToRetry(t.Context(), job.Filter{Status: job.Cancelled}) {
			q.Must(err)
			toRetry = append(toRetry, some...)
		}
		equal(t, "ids to retry", ids, toRetry)
		_, err = q.Jobs.Retry(t.Context(), job.Filter{Status: job.Cancelled})
		q.Must(err)
		equal(t, "order", append([]int64{later}, ids...), q.inOrder())
	})
}

func TestThePendingListGoesOnAfterAJobThatWaitsForItsTurn(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.defineShop()
		ids, err := q.Jobs.Enqueue(t.Context(), slices.Repeat([]job.Request{ordered("order", "")}, 3)...)
		q.Must(err)
		rest, err := q.Jobs.List(t.Context(), job.Filter{Status: job.Pending}, ids[1], 10)
		q.Must(err)
		equal(t, "jobs left", 1, len(rest))
	})
}

func TestBadOrderKeysAreRefused(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: runnertest.Nothing})
		q.define(job.Type{Name: "once", Action: runnertest.Nothing, Unique: true})
		for want, req := range map[string]job.Request{
			"give unique_key or order_key, not both":         {Type: "a", OrderKey: "1", UniqueKey: "1"},
			"once has `unique: true`":                        {Type: "once", OrderKey: "2"},
			"order_key has 192 bytes, over the limit of 191": {Type: "a", OrderKey: strings.Repeat("é", 96)},
		} {
			_, err := q.Jobs.Enqueue(t.Context(), req)
			if !errors.Is(err, job.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
			q.Exec(fmt.Sprintf("INSERT INTO belfry_inbox (type, order_key, unique_key) VALUES ('%s', '%s', '%s')",
				req.Type, req.OrderKey, req.UniqueKey))
			q.work()
			found, err := q.Jobs.Count(t.Context(), job.Filter{Status: job.Failed, Search: want})
			q.Must(err)
			equal(t, "failed jobs that say "+want, 1, found)
		}
	})
}

func TestABadInboxRowHoldsBackItsKey(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		c := q.defineShop()
		q.Exec("INSERT INTO belfry_inbox (type, payload, order_key) VALUES " +
			"('order', '1', 1042), ('order', '{oops', '1042'), ('payment', '3', 1042)")
		q.work()
		equal(t, "calls", "1", c.seen())

		q.cancelJobs(job.Filter{Status: job.Failed})
		q.work()
		equal(t, "calls", "1 3", c.seen())
	})
}

func TestImportTellsOrderKeysApart(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.defineShop()
		for _, key := range []string{`1042`, `"1043"`} {
			reqs, _, err := job.Decode(strings.NewReader(`{"type": "order", "order_key": ` + key + `}`))
			q.Must(err)
			added, _, err := q.Jobs.Import(t.Context(), reqs)
			q.Must(err)
			equal(t, "added", 1, added)
		}
		equal(t, "jobs of 1042", 1, len(q.inOrder()))
	})
}

func TestAnInboxRowStaysBehindOneOfALockedType(t *testing.T) {
	q := queue{runnertest.Open(t, dbtest.MySQL(t)), t}
	c := q.defineShop()
	long := q.lockType("order")
	// One payment is in the order's batch, and one in the next.
	q.Exec("INSERT INTO belfry_inbox (type, payload, order_key) VALUES ('order', '1', 'k'), ('payment', '2', 'k'), " +
		strings.Repeat("('order', '0', NULL), ", 200) + "('payment', '3', 'k'), ('payment', '4', 'other')")
	q.work()
	equal(t, "calls meanwhile", "4", c.seen())

	q.Must(long.Rollback())
	_, err := q.Jobs.Work(t.Context(), 1000)
	q.Must(err)
	equal(t, "calls", "4123", strings.NewReplacer("0", "", " ", "").Replace(c.seen()))
}

func (q queue) lockTurns() *sql.Tx {
	tx, err := dbtest.Pool(q.t, q.Address).Begin()
	q.Must(err)
	q.t.Cleanup(func() { _ = tx.Rollback() })
	_, err = tx.Exec("UPDATE belfry_job_turn_counter SET last_turn = last_turn")
	q.Must(err)
	return tx
}

func TestATurnThatALockKeepsFromBeingPassedOnIsNotLost(t *testing.T) {
	for name, lock := range map[string]func(queue) *sql.Tx{
		"the next job's type": func(q queue) *sql.Tx { return q.lockType("payment") },
		"the counter":         queue.lockTurns,
	} {
		t.Run(name, func(t *testing.T) {
			q := queue{runnertest.Open(t, dbtest.MySQL(t)), t}
			c := q.defineShop()
			order := q.add(ordered("order", "1"))
			payment := q.add(ordered("payment", "2"))
			long := lock(q)
			q.work()
			equal(t, "the order meanwhile", job.Completed, q.get(order).Status)
			equal(t, "calls meanwhile", "1", c.seen())

			q.Must(long.Rollback())
			q.serve()
			q.await(payment, job.Completed)
		})
	}
}

// Producers and nodes race on keys that go through the types in opposite directions.
func TestKeysThatSpanTypesFinishInOrderOnThreeNodes(t *testing.T) {
	eachQueue(t, func(t *testing.T, first queue) {
		const keys, perKey = 6, 15
		c := &calls{}
		names := []string{"a", "b", "c"}
		nodes := []queue{first, {runnertest.Open(t, first.Address), t}, {runnertest.Open(t, first.Address), t}}
		for i, q := range nodes {
			q.define(job.Type{Name: names[i], Action: c}, job.Type{Name: names[(i+1)%3], Action: c})
			q.serve()
		}
		var producers sync.WaitGroup
		for key := range keys {
			producers.Go(func() {
				for n := range perKey {
					name := names[n*(1+key%2)%3]
					req := job.Request{Type: name, OrderKey: fmt.Sprint(key), Payload: fmt.Appendf(nil, "[%d,%d]", key, n)}
					if _, err := nodes[n%3].Jobs.Enqueue(t.Context(), req); err != nil {
						t.Error(err)
					}
				}
			})
		}
		producers.Wait()
		dbtest.Eventually(t, "all jobs complete", func() bool { return first.count(job.Completed) == keys*perKey })
		var next [keys]int
		for call := range strings.FieldsSeq(c.seen()) {
			var key, n int
			_, err := fmt.Sscanf(call, "[%d,%d]", &key, &n)
			first.Must(err)
			equal(t, fmt.Sprint("the next job of key ", key), next[key], n)
			next[key]++
		}
	})
}
