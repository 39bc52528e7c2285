package views

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	// maxOfAKind keeps a flood of one kind of concern from hiding the others.
	maxOfAKind = 4
	longWait   = 10 * time.Minute
)

// concern is a trouble on the overview, where a button may put it right on the spot.
type concern struct {
	trouble
	note     string
	shape    glyph // the tone's unless set
	fix      fix
	backfill *task.BackfillState // shown in place of the rest
	// sumsUp is how many of its kind it stands for, if that is more than one.
	sumsUp int
}

type fix struct {
	label, action string
	glyph         glyph
	fields        []field
}

var urgency = map[Tone]int{Bad: 2, Warning: 1}

func worstFirst(a, b concern) int { return cmp.Compare(urgency[b.tone], urgency[a.tone]) }

// concerns returns what needs a person, worst first, and links to what was left out.
func (f Frame) concerns(p HomePage) (shown []concern, rest []link) {
	for _, kind := range []struct {
		found      []concern
		noun, path string
	}{
		{fullDisk(p.FullDisk), "", ""},
		{f.silentNodes(p), "silent node", PathNodes},
		{f.serviceConcerns(p.Services), "service", PathServices},
		{f.downPools(p.Pools), "down pool", PathNodes},
		{f.taskConcerns(p), "failed or missed task", PathTasks},
		{f.failingQueues(p), "failing queue", PathNotifications},
		{parkedConcerns(p.Parked), "parked group", PathParked},
		{failedJobs(p.Causes, p.jobs(job.Failed)), "failed job", JobsPath(job.Filter{Status: job.Failed}, 0)},
		{unservedTasks(p), "waiting task", PathTasks},
		{f.stuckTypes(p), "waiting job type", PathJobs},
		{stoppedBackfills(p.Backfills), "stopped backfill", ""},
		{f.staleLocks(p), "stale lock", PathLocks},
		{f.pausedTasks(p.States), "paused task", PathTasks},
		{f.pausedTypes(p.Types), "paused job type", PathJobs},
	} {
		slices.SortStableFunc(kind.found, worstFirst)
		if len(kind.found) > maxOfAKind {
			over := 0
			for _, c := range kind.found[maxOfAKind:] {
				over += max(c.sumsUp, 1)
			}
			// No page lists all backfills, so there is no link to the rest.
			if b := kind.found[maxOfAKind].backfill; b != nil {
				kind.path = TaskPath(b.Task)
			}
			rest = append(rest, link{count(over, "more "+kind.noun), kind.path})
			kind.found = kind.found[:maxOfAKind]
		}
		shown = append(shown, kind.found...)
	}
	slices.SortStableFunc(shown, worstFirst)
	return shown, rest
}

func (f Frame) silentNodes(p HomePage) (found []concern) {
	for _, m := range p.Nodes {
		if m.Silent && !m.Self {
			found = append(found, concern{
				trouble: trouble{
					id: "node-" + itoa(m.ID), tone: Bad, remedy: link{"See the nodes", PathNodes},
					what: fmt.Sprintf("Node %s has been silent for %s", m.Name, span(f.Now.Sub(m.SeenAt).Truncate(time.Second))),
				},
				note: "Unless it comes back, it will count as dead and lose its work.",
			})
		}
	}
	return found
}

func (f Frame) taskConcerns(p HomePage) (found []concern) {
	for _, state := range p.States {
		name := state.Task.Name
		run := fix{label: "Run now", action: RunNowPath(name), glyph: glyphPlay}
		// Run now would not repeat the date or the params of the run that failed.
		if state.Task.IsDated() || len(state.Task.Params) > 0 {
			run = fix{}
		}
		if s := taskSchedule(p.Schedules, name); s != nil && s.missed(f.Now) {
			c := concern{trouble: f.missedRun(*s), shape: glyphClock, fix: run}
			c.note = c.because
			c.because = ""
			found = append(found, c)
		}
		if state.Failures > 0 {
			c := concern{trouble: failing(state), note: "It has never succeeded.", fix: run}
			if state.LastOK != nil {
				c.note = "It last succeeded " + relative(*state.LastOK, f.Now) + "."
			}
			found = append(found, c)
		}
	}
	return found
}

var parkedNotes = map[failure.State]string{
	failure.Waiting:   "Waiting: a later run tries again.",
	failure.Exhausted: "Exhausted: failed again and again.",
	failure.Permanent: "Permanent: only Retry tries again.",
}

func parkedConcerns(groups []failure.Group) (found []concern) {
	for _, g := range groups {
		if g.State == failure.Dismissed || g.Cause == failure.CausePutOff {
			continue
		}
		c := concern{note: parkedNotes[g.State], sumsUp: g.OtherCauses, shape: glyphParked, trouble: trouble{
			id: groupID(g), tone: parkedStatus(g.State).tone, because: groupText(g),
			remedy: link{"Review", ParkedPath(groupFilter(g), 0)},
			what:   fmt.Sprintf("%s of %s %s parked", count(g.Count, "item"), g.Queue, english.PluralWord(g.Count, "is", "are")),
		}}
		// An empty cause is no filter, so its button would act on other groups too.
		if g.Cause != "" {
			c.fix = fix{"Retry", PathRetryParked, glyphAgain, targetFields(groupFilter(g))}
		}
		found = append(found, c)
	}
	return found
}

// HomeCauses is how many causes of failed jobs the overview shows.
const HomeCauses = maxOfAKind

// failedJobs sums up the jobs that none of the largest causes has.
func failedJobs(causes []job.Cause, total int) (found []concern) {
	for _, cause := range causes {
		total -= cause.Count
		c := concern{note: "A failed job stays as it is until it is retried.", shape: glyphJobs, trouble: trouble{
			id: causeID(cause), tone: Bad, because: cause.Example, remedy: link{"Review", JobsPath(causeFilter(cause), 0)},
			what: fmt.Sprintf("%s of %s failed", count(cause.Count, "job"), cause.Type),
		}}
		if cause.Cause != "" {
			c.fix = fix{"Retry", PathRetryJobs, glyphAgain, jobFields(causeFilter(cause))}
		}
		found = append(found, c)
	}
	if len(causes) == HomeCauses && total > 0 {
		found = append(found, concern{sumsUp: total})
	}
	return found
}

func pendingJobs(t job.Stats) link {
	return link{"See the jobs", JobsPath(job.Filter{Type: t.Type, Status: job.Pending}, 0)}
}

func (f Frame) stuckTypes(p HomePage) (found []concern) {
	for _, t := range p.Types {
		c := concern{trouble: trouble{id: "stuck-" + t.Type, tone: Warning, remedy: pendingJobs(t)}, shape: glyphClock}
		switch {
		case t.Paused || t.Pending == 0:
			continue
		case !t.Served && t.RunsOn != "":
			c.what = count(t.Pending, "job") + " of " + t.Type + " cannot start"
			c.because = "no node with the label " + t.RunsOn + " works it"
		case !t.Served:
			c.what = count(t.Pending, "job") + " of " + t.Type + " cannot start"
			c.because = "no node has this type"
			c.note = "Start a node that defines it and has workers."
		case f.Hold != nil, waitsForService(p.Services, t.Type):
			continue
		case t.OldestDue != nil && (t.BacklogSince != nil || f.Now.Sub(*t.OldestDue) >= longWait):
			c.what = "The oldest job of " + t.Type + " has waited " + span(roughly(f.Now.Sub(*t.OldestDue)))
			c.note = number(t.Pending) + " pending, " + number(t.Processing) + " processing."
		default:
			continue
		}
		found = append(found, c)
	}
	return found
}

func stoppedBackfills(backfills []task.BackfillState) (found []concern) {
	for _, b := range backfills {
		if !b.Running {
			found = append(found, concern{trouble: trouble{tone: Warning}, backfill: &b})
		}
	}
	return found
}

// staleLocks leaves out the expired ones, which hold nothing up.
func (f Frame) staleLocks(p HomePage) (found []concern) {
	for _, row := range p.Locks {
		if f.lockStatus(row) == statusStale {
			found = append(found, concern{
				trouble: trouble{
					id:     "lock-" + row.Name,
					tone:   Warning,
					what:   "The lock " + row.Name + " has no live holder",
					remedy: link{"See the locks", PathLocks},
				},
				note:  "Its tasks cannot start until it is released, or expires " + relative(row.ExpiresAt, f.Now) + ".",
				shape: glyphLock,
				fix:   fix{label: "Release", action: PathReleaseLock, fields: []field{{FieldName, row.Name}, sinceField(row.Since)}},
			})
		}
	}
	return found
}

// pauseEnd is a sentence to add for a pause that ends by itself.
func (f Frame) pauseEnd(until *time.Time) string {
	if until == nil {
		return ""
	}
	return " It resumes " + relative(*until, f.Now) + "."
}

func paused(id, name, note, resume string, page link) concern {
	return concern{
		trouble: trouble{id: id + name, tone: Neutral, what: name + " is paused", remedy: page},
		note:    note, shape: glyphPause, fix: fix{label: "Resume", action: resume, glyph: glyphPlay},
	}
}

func (f Frame) pausedTasks(states []task.State) (found []concern) {
	for _, state := range states {
		if name := state.Task.Name; state.Paused {
			c := paused("paused-task-", name, "Its triggers are skipped.", ResumePath(name), link{"See the task", TaskPath(name)})
			c.note += f.pauseEnd(state.PausedUntil)
			found = append(found, c)
		}
	}
	return found
}

func (f Frame) pausedTypes(types []job.Stats) (found []concern) {
	for _, t := range types {
		if t.Paused {
			c := paused(
				"paused-type-", t.Type, count(t.Pending, "job")+" pending.", jobTypePath(t.Type, "resume"), pendingJobs(t),
			)
			c.note += f.pauseEnd(t.PausedUntil)
			found = append(found, c)
		}
	}
	return found
}

func fullDisk(file string) []concern {
	if file == "" {
		return nil
	}
	return []concern{{
		trouble: trouble{
			id: "full-disk", tone: Bad, what: "The database's disk is full", because: "new runs and jobs may be refused",
		},
		note: "Make room on the disk of " + file + ". Nothing that was accepted is lost, and Belfry carries on by itself.",
	}}
}
