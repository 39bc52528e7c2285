package job

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/action"
)

// modelJob is a job as the plainest possible queue would keep it.
type modelJob struct {
	ID, MergedInto                  int64
	Type, Key                       string
	Status                          Status
	Priority, Attempts, MaxAttempts int
	Due                             time.Time
	Cancelling                      bool
}

// world drives two real nodes and the model side by side.
type world struct {
	t      *testing.T
	random *rand.Rand
	clock  *dbtest.Clock
	db     *db.DB
	nodes  [2]*workers
	jobs   []*modelJob
	paused bool
}

const (
	modelBackoff = time.Minute
	modelLimit   = 2 // the concurrency of type b, which is also the one that pauses
)

func TestQueueAgreesWithASimpleModel(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			dbtest.EachAddress(t, func(t *testing.T, address string) {
				w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), clock: dbtest.NewClock()}
				w.db = dbtest.Open(t, address, db.Options{Clock: w.clock.Now})
				w.nodes = [2]*workers{w.join(), w.join()}
				steps := []func(){
					w.enqueue, w.enqueue, w.round, w.round, w.round, w.round, w.cancel, w.retry, w.wait, w.pauseOrKill,
				}
				for step := range 250 {
					steps[w.random.IntN(len(steps))]()
					if step%5 == 4 {
						w.compare(step)
					}
				}
			})
		})
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) join() *workers {
	n, err := node.Join(w.t.Context(), w.db, node.Options{Log: slog.New(slog.DiscardHandler)})
	w.must(err)
	q := New(n, 0)
	nothing := action.Func(func(context.Context, action.Input) error { return nil })
	w.must(q.Define(w.t.Context(), Type{Name: "a", Action: nothing}, Type{Name: "b", Action: nothing, Concurrency: modelLimit}))
	c := q.newWorkers(3)
	q.liveWorkers[c.name] = true
	return c
}

func (w *world) find(match func(*modelJob) bool) *modelJob {
	if i := slices.IndexFunc(w.jobs, match); i >= 0 {
		return w.jobs[i]
	}
	return nil
}

func (w *world) twin(job *modelJob, status Status) *modelJob {
	return w.find(func(j *modelJob) bool {
		return j != job && j.Key != "" && j.Key == job.Key && j.Type == job.Type && j.Status == status
	})
}

func (w *world) requeue(job *modelJob) {
	job.Status = Pending
	job.MergedInto = 0
	if twin := w.twin(job, Pending); twin != nil {
		job.Status = Cancelled
		job.MergedInto = twin.ID
		if job.Due.Before(twin.Due) {
			twin.Due = job.Due
		}
	}
}

func (w *world) enqueue() {
	var reqs []Request
	for range 1 + w.random.IntN(2) {
		reqs = append(reqs, Request{
			Type: []string{"a", "b"}[w.random.IntN(2)], UniqueKey: []string{"", "k", "K"}[w.random.IntN(3)],
			Priority: new([]int{0, 100, 255}[w.random.IntN(3)]), MaxAttempts: 1 + w.random.IntN(3),
			Delay: time.Duration(w.random.IntN(2)) * time.Minute,
		})
	}
	ids, err := w.nodes[0].queue.Enqueue(w.t.Context(), reqs...)
	w.must(err)
	for i, r := range reqs {
		job := &modelJob{
			ID: ids[i], Type: r.Type, Key: r.UniqueKey, Status: Pending,
			Priority: *r.Priority, MaxAttempts: r.MaxAttempts, Due: w.clock.Now().Add(r.Delay),
		}
		if twin := w.twin(job, Pending); twin == nil {
			w.jobs = append(w.jobs, job)
		} else if twin.ID != ids[i] {
			w.t.Fatalf("enqueue gave %d, not the pending twin %d", ids[i], twin.ID)
		}
	}
}

func (w *world) endAttempt(id int64, v attemptResult) {
	job := w.find(func(j *modelJob) bool { return j.ID == id })
	if v.undone || v.Status == action.Later {
		job.Attempts--
	}
	switch {
	case v.Status == action.OK || v.Status == action.Skipped:
		job.Status = Completed
	case job.Cancelling:
		job.Status = Cancelled
	case v.Status == action.Failed && (v.Permanent || job.Attempts >= job.MaxAttempts):
		job.Status = Failed
	default:
		if !v.nextDue.IsZero() {
			job.Due = v.nextDue
		}
		w.requeue(job)
	}
	job.Cancelling = false
}

func (w *world) waiting() []*modelJob {
	pending := slices.DeleteFunc(slices.Clone(w.jobs), func(j *modelJob) bool { return j.Status != Pending })
	slices.SortFunc(pending, func(a, b *modelJob) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.Due.Compare(b.Due), cmp.Compare(a.ID, b.ID))
	})
	return pending
}

func (w *world) claim(free int) (ids []int64) {
	busy := 0
	for _, job := range w.jobs {
		if job.Type == "b" && job.Status == Processing {
			busy++
		}
	}
	for _, job := range w.waiting() {
		limited := job.Type == "b" && (w.paused || busy == modelLimit)
		if len(ids) == free || job.Due.After(w.clock.Now()) || w.twin(job, Processing) != nil || limited {
			continue
		}
		if job.Type == "b" {
			busy++
		}
		job.Status = Processing
		job.Attempts++
		ids = append(ids, job.ID)
	}
	return ids
}

func runningIDs(c *workers) []attemptID {
	return slices.SortedFunc(maps.Keys(c.running), func(a, b attemptID) int { return cmp.Compare(a.id, b.id) })
}

func (w *world) round() {
	c := w.nodes[w.random.IntN(2)]
	nextDue := w.clock.Now().Add(modelBackoff)
	failed := action.Outcome{Status: action.Failed, Message: "down"}
	for _, t := range runningIDs(c) {
		if w.random.IntN(3) == 0 {
			continue
		}
		a := c.running[t]
		a.result = []attemptResult{
			{Outcome: action.Outcome{Status: action.OK}}, {Outcome: action.Outcome{Status: action.Skipped}}, {undone: true},
			{Outcome: failed, nextDue: nextDue}, {Outcome: failed, nextDue: nextDue},
			{Outcome: action.Outcome{Status: action.Failed, Permanent: true}},
			{Outcome: action.Outcome{Status: action.Later}, nextDue: nextDue},
		}[w.random.IntN(7)]
		a.result.endedAt = w.clock.Now()
		c.done = append(c.done, a)
		w.endAttempt(a.id, a.result)
	}
	c.collectDone()
	free := c.size - len(c.running)
	finished := maps.Clone(c.finished)
	dirty := maps.Clone(c.dirtyTypes)
	claimed, err := c.recordAndClaim(w.t.Context(), c.node.Membership().ID, c.queue.defined(), free)
	w.must(err)
	if w.random.IntN(4) == 0 {
		// The answer to the commit is lost, so the workers do it all again.
		for _, a := range claimed {
			dirty[a.typeID] = true
		}
		c.finished = finished
		c.dirtyTypes = dirty
		claimed, err = c.recordAndClaim(w.t.Context(), c.node.Membership().ID, c.queue.defined(), free)
		w.must(err)
	}
	var ids []int64
	for _, a := range claimed {
		c.running[a.attemptID] = a
		ids = append(ids, a.id)
	}
	if want := w.claim(free); !slices.Equal(want, ids) {
		w.t.Fatalf("claimed %v, want %v", ids, want)
	}
}

// pick prefers recent jobs, which are in every status.
func (w *world) pick() (*modelJob, Filter) {
	if len(w.jobs) == 0 {
		w.enqueue()
	}
	job := w.jobs[len(w.jobs)-1-w.random.IntN(min(len(w.jobs), 10))]
	return job, Filter{IDs: []int64{job.ID}}
}

func (w *world) cancel() {
	job, f := w.pick()
	_, err := w.nodes[0].queue.Cancel(w.t.Context(), f)
	w.must(err)
	job.Cancelling = job.Status == Processing
	if job.Status == Pending || job.Status == Failed {
		job.Status = Cancelled
	}
}

func (w *world) retry() {
	job, f := w.pick()
	_, err := w.nodes[0].queue.Retry(w.t.Context(), f)
	w.must(err)
	if job.Status == Failed || job.Status == Cancelled || job.Status == Pending && job.Due.After(w.clock.Now()) {
		job.Due = w.clock.Now()
		job.MaxAttempts = max(job.MaxAttempts, job.Attempts+1)
		w.requeue(job)
	}
}

func (w *world) wait() { w.clock.Advance(time.Duration(w.random.IntN(90)) * time.Second) }

// pauseOrKill pauses or resumes a type, or kills a node, which then wakes and tries to report success.
func (w *world) pauseOrKill() {
	ctx := w.t.Context()
	i := w.random.IntN(2)
	dead := w.nodes[i]
	if w.random.IntN(2) == 0 {
		w.paused = !w.paused
		w.must(dead.queue.SetPaused(ctx, "b", w.paused))
		return
	}
	w.must(dead.node.Leave(ctx))
	w.must(w.nodes[1-i].queue.recover(ctx))
	for _, t := range runningIDs(dead) {
		w.endAttempt(t.id, attemptResult{Outcome: action.Outcome{Status: action.Failed}})
		dead.running[t].result.Status = action.OK
		dead.done = append(dead.done, dead.running[t])
	}
	dead.collectDone()
	claimed, err := dead.recordAndClaim(ctx, dead.node.Membership().ID, dead.queue.defined(), dead.size)
	if err != nil || len(claimed) > 0 {
		w.t.Fatalf("a dead node claimed %d jobs; %v", len(claimed), err)
	}
	w.nodes[i] = w.join()
}

func (w *world) compare(step int) {
	q := w.nodes[0].queue
	ctx := w.t.Context()
	var got []*modelJob
	for _, status := range []Status{Pending, Processing, Completed, Failed, Cancelled} {
		before := len(got)
		for after := int64(0); ; {
			page, err := q.List(ctx, Filter{Status: status}, after, 15)
			w.must(err)
			for _, j := range page {
				after = j.ID
				got = append(got, &modelJob{
					j.ID, j.MergedInto, j.Type, j.UniqueKey, j.Status,
					j.Priority, j.Attempts, j.MaxAttempts, j.ScheduledAt, j.Cancelling,
				})
			}
			if len(page) < 15 {
				break
			}
		}
		if status == Failed {
			causes, err := q.Causes(ctx)
			w.must(err)
			inCauses := 0
			for _, c := range causes {
				inCauses += c.Count
			}
			if inCauses != len(got)-before {
				w.t.Fatalf("step %d: the causes count %d of %d failed jobs", step, inCauses, len(got)-before)
			}
		}
		if count, err := q.Count(ctx, Filter{Status: status}); err != nil || count != len(got)-before {
			w.t.Fatalf("step %d: counted %d %s jobs and listed %d; %v", step, count, status, len(got)-before, err)
		}
	}
	slices.SortFunc(got, func(a, b *modelJob) int { return cmp.Compare(a.ID, b.ID) })
	if diff := gocmp.Diff(w.jobs, got); diff != "" {
		w.t.Fatalf("step %d (-model +queue):\n%s", step, diff)
	}
}
