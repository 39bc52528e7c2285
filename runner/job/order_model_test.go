package job

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
)

// orderedJob is what the model of order keys knows of a job.
type orderedJob struct {
	ID, WaitsFor int64
	Key          string
	Status       Status
}

// orderWorld drives three real nodes, and beside them a model: for each key, a list of its unfinished jobs.
// It borrows the nodes and the clock of a world, and not its model.
type orderWorld struct {
	world
	crews      [3]*workers
	byID       map[int64]*orderedJob
	lists      map[string][]int64
	cancelling map[int64]bool
}

const orderAttempts = 3

func TestOrderAgreesWithASimpleModel(t *testing.T) {
	seeds := uint64(2)
	if dbtest.Full() {
		seeds = 20
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			dbtest.EachAddress(t, func(t *testing.T, address string) {
				w := &orderWorld{
					world: world{t: t, random: rand.New(rand.NewPCG(seed, 1)), clock: dbtest.NewClock()},
					byID:  map[int64]*orderedJob{}, lists: map[string][]int64{}, cancelling: map[int64]bool{},
				}
				w.db = dbtest.Open(t, address, db.Options{Clock: w.clock.Now})
				w.crews = [3]*workers{w.join(), w.join(), w.join()}
				steps := []func(){w.add, w.add, w.work, w.work, w.work, w.work, w.cancelOne, w.retryOne, w.wait, w.kill}
				for step := range 200 {
					steps[w.random.IntN(len(steps))]()
					if step%4 == 3 {
						w.compareJobs(step)
					}
				}
				w.drain()
			})
		})
	}
}

func (w *orderWorld) queue() *Queue { return w.crews[0].queue }

// add goes through the inbox half of the time.
func (w *orderWorld) add() {
	var reqs []Request
	for range 1 + w.random.IntN(3) {
		reqs = append(reqs, Request{
			Type: []string{"a", "b"}[w.random.IntN(2)], OrderKey: []string{"k", "K", "k ", "é"}[w.random.IntN(4)],
			Priority: new([]int{0, 100, 255}[w.random.IntN(3)]), MaxAttempts: orderAttempts,
			Delay: time.Duration(w.random.IntN(2)) * time.Minute,
		})
	}
	if w.random.IntN(2) == 0 {
		_, err := w.queue().Enqueue(w.t.Context(), reqs...)
		w.must(err)
	} else {
		w.addByInbox(reqs)
	}
	newest, err := w.queue().List(w.t.Context(), Filter{}, 0, len(reqs))
	w.must(err)
	for i, req := range reqs {
		id := newest[len(reqs)-1-i].ID
		w.byID[id] = &orderedJob{ID: id, Key: req.OrderKey, Status: Pending}
		w.lists[req.OrderKey] = append(w.lists[req.OrderKey], id)
	}
}

func (w *orderWorld) addByInbox(reqs []Request) {
	for _, r := range reqs {
		row := db.InsertInboxParams{Type: r.Type}
		w.must(row.OrderKey.Scan(r.OrderKey))
		w.must(row.Priority.Scan(*r.Priority))
		w.must(row.MaxAttempts.Scan(r.MaxAttempts))
		w.must(row.DelaySeconds.Scan(int64(r.Delay.Seconds())))
		w.must(w.db.InsertInbox(w.t.Context(), row))
	}
	_, err := w.queue().moveInbox(w.t.Context())
	w.must(err)
}

func (w *orderWorld) set(job *orderedJob, status Status) {
	job.Status = status
	if status == Completed || status == Cancelled {
		w.lists[job.Key] = slices.DeleteFunc(w.lists[job.Key], func(id int64) bool { return id == job.ID })
	}
}

func (w *orderWorld) ended(a *attempt, status action.Status) {
	job := w.byID[a.id]
	switch {
	case status == action.OK:
		w.set(job, Completed)
	case w.cancelling[a.id]:
		w.set(job, Cancelled)
	case status == action.Failed && a.attempt >= a.row.MaxAttempts:
		w.set(job, Failed)
	default:
		w.set(job, Pending)
	}
	delete(w.cancelling, a.id)
}

func (w *orderWorld) work() {
	w.workOn(w.crews[w.random.IntN(len(w.crews))], []action.Status{"", action.OK, action.OK, action.Failed, action.Later})
}

// workOn ends each running job in one of some ways, of which "" leaves it running, and claims more.
func (w *orderWorld) workOn(c *workers, ways []action.Status) {
	for _, id := range runningIDs(c) {
		status := ways[w.random.IntN(len(ways))]
		if status == "" {
			continue
		}
		a := c.running[id]
		a.result = attemptResult{Outcome: action.Outcome{Status: status}, endedAt: w.clock.Now()}
		a.result.nextDue = w.clock.Now().Add(time.Duration(w.random.IntN(2)) * time.Minute)
		c.done = append(c.done, a)
		w.ended(a, status)
	}
	c.collectDone()
	claimed, err := c.recordAndClaim(w.t.Context(), c.node.Membership().ID, c.queue.defined(), c.size-len(c.running))
	w.must(err)
	for _, a := range claimed {
		job := w.byID[a.id]
		if list := w.lists[job.Key]; job.Status != Pending || list[0] != job.ID {
			w.t.Fatalf("job %d was claimed while %s, and the order of %q is %v", job.ID, job.Status, job.Key, list)
		}
		job.Status = Processing
		c.running[a.attemptID] = a
	}
}

// pickOne prefers the unfinished jobs of a key, and takes any job half of the time.
func (w *orderWorld) pickOne() (*orderedJob, Filter) {
	if len(w.byID) == 0 {
		w.add()
	}
	ids := slices.Sorted(maps.Keys(w.byID))
	id := ids[w.random.IntN(len(ids))]
	if list := w.lists[w.byID[id].Key]; len(list) > 0 && w.random.IntN(2) == 0 {
		id = list[0]
	}
	return w.byID[id], Filter{IDs: []int64{id}}
}

func (w *orderWorld) cancelOne() {
	job, f := w.pickOne()
	_, err := w.queue().Cancel(w.t.Context(), f)
	w.must(err)
	w.cancelling[job.ID] = job.Status == Processing
	if job.Status == Pending || job.Status == Failed {
		w.set(job, Cancelled)
	}
}

func (w *orderWorld) retryOne() {
	job, f := w.pickOne()
	_, err := w.queue().Retry(w.t.Context(), f)
	w.must(err)
	if job.Status == Cancelled {
		w.lists[job.Key] = append(w.lists[job.Key], job.ID)
	}
	if job.Status == Cancelled || job.Status == Failed {
		job.Status = Pending
	}
}

func (w *orderWorld) kill() {
	i := w.random.IntN(len(w.crews))
	dead := w.crews[i]
	w.must(dead.node.Leave(w.t.Context()))
	w.crews[i] = w.join()
	w.must(w.crews[i].queue.recover(w.t.Context()))
	for _, id := range runningIDs(dead) {
		w.ended(dead.running[id], action.Failed)
	}
}

func (w *orderWorld) compareJobs(step int) {
	var want, got []orderedJob
	for _, job := range w.byID {
		job.WaitsFor = 0
		if list := w.lists[job.Key]; job.Status == Pending && list[0] != job.ID {
			job.WaitsFor = list[0]
		}
		want = append(want, *job)
	}
	slices.SortFunc(want, func(a, b orderedJob) int { return cmp.Compare(b.ID, a.ID) })
	jobs, err := w.queue().List(w.t.Context(), Filter{}, 0, len(want)+1)
	w.must(err)
	for _, j := range jobs {
		got = append(got, orderedJob{j.ID, j.WaitsFor, j.OrderKey, j.Status})
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		w.t.Fatalf("step %d (-model +queue):\n%s", step, diff)
	}
}

// drain shows that no job is stranded: with every attempt a success, each pass ends or starts one.
func (w *orderWorld) drain() {
	_, err := w.queue().Retry(w.t.Context(), Filter{Status: Failed})
	w.must(err)
	for _, job := range w.byID {
		if job.Status == Failed {
			job.Status = Pending
		}
	}
	w.clock.Advance(time.Hour)
	unfinished := func() []int64 { return slices.Concat(slices.Collect(maps.Values(w.lists))...) }
	for passes := 2 * len(unfinished()); passes > 0 && len(unfinished()) > 0; passes-- {
		for _, c := range w.crews {
			w.workOn(c, []action.Status{action.OK})
		}
	}
	if left := unfinished(); len(left) > 0 {
		w.t.Fatalf("stranded: %v", w.lists)
	}
	w.compareJobs(-1)
}
