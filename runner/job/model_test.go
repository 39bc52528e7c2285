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
	crews  [2]*crew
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
				w.crews = [2]*crew{w.join(), w.join()}
				steps := []func(){w.enqueue, w.enqueue, w.exchange, w.exchange, w.exchange, w.exchange, w.cancel, w.retry, w.wait, w.upset}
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

func (w *world) join() *crew {
	n, err := node.Join(w.t.Context(), w.db, node.Options{Log: slog.New(slog.DiscardHandler)})
	w.must(err)
	q, nothing := New(n, 0), action.Func(func(context.Context, action.Input) error { return nil })
	w.must(q.Define(w.t.Context(), Type{Name: "a", Action: nothing}, Type{Name: "b", Action: nothing, Concurrency: modelLimit}))
	c := &crew{size: 3}
	c.init(q)
	q.crews[c.name] = true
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
	job.Status, job.MergedInto = Pending, 0
	if twin := w.twin(job, Pending); twin != nil {
		job.Status, job.MergedInto = Cancelled, twin.ID
	}
}

func (w *world) enqueue() {
	var reqs []Request
	for range 1 + w.random.IntN(2) {
		reqs = append(reqs, Request{
			Type: []string{"a", "b"}[w.random.IntN(2)], UniqueKey: []string{"", "k", "K"}[w.random.IntN(3)],
			Priority: new([]int{0, 100, 255}[w.random.IntN(3)]), MaxAttempts: 1 + w.random.IntN(3), Delay: time.Duration(w.random.IntN(2)) * time.Minute,
		})
	}
	ids, err := w.crews[0].Enqueue(w.t.Context(), reqs...)
	w.must(err)
	for i, r := range reqs {
		job := &modelJob{ID: ids[i], Type: r.Type, Key: r.UniqueKey, Status: Pending, Priority: *r.Priority, MaxAttempts: r.MaxAttempts, Due: w.clock.Now().Add(r.Delay)}
		if twin := w.twin(job, Pending); twin == nil {
			w.jobs = append(w.jobs, job)
		} else if twin.ID != ids[i] {
			w.t.Fatalf("enqueue gave %d, not the pending twin %d", ids[i], twin.ID)
		}
	}
}

func (w *world) settle(id int64, v verdict) {
	job := w.find(func(j *modelJob) bool { return j.ID == id })
	if v.void {
		job.Attempts--
	}
	switch {
	case !v.void && v.Status != action.Failed:
		job.Status = Completed
	case job.Cancelling:
		job.Status = Cancelled
	case !v.void && (v.Permanent || job.Attempts >= job.MaxAttempts):
		job.Status = Failed
	default:
		if v.delay > 0 {
			job.Due = v.endedAt.Add(v.delay)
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
	busy := len(slices.DeleteFunc(slices.Clone(w.jobs), func(j *modelJob) bool { return j.Type != "b" || j.Status != Processing }))
	for _, job := range w.waiting() {
		if len(ids) == free || job.Due.After(w.clock.Now()) || w.twin(job, Processing) != nil || job.Type == "b" && (w.paused || busy == modelLimit) {
			continue
		}
		if job.Type == "b" {
			busy++
		}
		job.Status, job.Attempts, ids = Processing, job.Attempts+1, append(ids, job.ID)
	}
	return ids
}

func tickets(c *crew) []ticket {
	return slices.SortedFunc(maps.Keys(c.running), func(a, b ticket) int { return cmp.Compare(a.id, b.id) })
}

func (w *world) exchange() {
	c, failed := w.crews[w.random.IntN(2)], action.Outcome{Status: action.Failed, Message: "down"}
	for _, t := range tickets(c) {
		if w.random.IntN(3) == 0 {
			continue
		}
		a := c.running[t]
		a.verdict = []verdict{
			{Outcome: action.Outcome{Status: action.OK}}, {Outcome: action.Outcome{Status: action.Skipped}}, {void: true},
			{Outcome: failed, delay: modelBackoff}, {Outcome: failed, delay: modelBackoff}, {Outcome: action.Outcome{Status: action.Failed, Permanent: true}},
		}[w.random.IntN(6)]
		a.verdict.endedAt = w.clock.Now()
		c.done = append(c.done, a)
		w.settle(a.id, a.verdict)
	}
	c.collect()
	free := c.size - len(c.running)
	finished, touched := maps.Clone(c.finished), maps.Clone(c.touched)
	claimed, err := c.exchange(w.t.Context(), c.node.Life(), free)
	w.must(err)
	if w.random.IntN(4) == 0 {
		// The commit goes unheard, so the crew does it all again.
		for _, a := range claimed {
			touched[a.typeID] = true
		}
		c.finished, c.touched = finished, touched
		claimed, err = c.exchange(w.t.Context(), c.node.Life(), free)
		w.must(err)
	}
	var ids []int64
	for _, a := range claimed {
		c.running[a.ticket], ids = a, append(ids, a.id)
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
	_, err := w.crews[0].Cancel(w.t.Context(), f)
	w.must(err)
	if job.Cancelling = job.Status == Processing; job.Status == Pending || job.Status == Failed {
		job.Status = Cancelled
	}
}

func (w *world) retry() {
	job, f := w.pick()
	_, err := w.crews[0].Retry(w.t.Context(), f)
	w.must(err)
	if job.Status == Failed || job.Status == Cancelled || job.Status == Pending && job.Due.After(w.clock.Now()) {
		job.Due, job.MaxAttempts = w.clock.Now(), max(job.MaxAttempts, job.Attempts+1)
		w.requeue(job)
	}
}

func (w *world) wait() { w.clock.Advance(time.Duration(w.random.IntN(90)) * time.Second) }

// upset pauses or resumes a type, or kills a node, which then wakes and tries to report success.
func (w *world) upset() {
	ctx, i := w.t.Context(), w.random.IntN(2)
	dead := w.crews[i]
	if w.random.IntN(2) == 0 {
		w.paused = !w.paused
		w.must(dead.SetPaused(ctx, "b", w.paused))
		return
	}
	w.must(dead.node.Leave(ctx))
	w.must(w.crews[1-i].recover(ctx))
	for _, t := range tickets(dead) {
		w.settle(t.id, verdict{Outcome: action.Outcome{Status: action.Failed}})
		dead.running[t].verdict.Status = action.OK
		dead.done = append(dead.done, dead.running[t])
	}
	dead.collect()
	if claimed, err := dead.exchange(ctx, dead.node.Life(), dead.size); err != nil || len(claimed) > 0 {
		w.t.Fatalf("a dead node claimed %d jobs; %v", len(claimed), err)
	}
	w.crews[i] = w.join()
}

func (w *world) compare(step int) {
	q, ctx := w.crews[0], w.t.Context()
	var got []*modelJob
	for _, status := range []Status{Pending, Processing, Completed, Failed, Cancelled} {
		before := len(got)
		for after := int64(0); ; {
			page, err := q.List(ctx, Filter{Status: status}, after, 15)
			w.must(err)
			for _, j := range page {
				after, got = j.ID, append(got, &modelJob{j.ID, j.MergedInto, j.Type, j.UniqueKey, j.Status, j.Priority, j.Attempts, j.MaxAttempts, j.ScheduledAt, j.Cancelling})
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
