package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/pool"
)

// poolFindings starts no worker, since that would run the application.
func (c *Config) poolFindings() (findings []Finding) {
	for _, name := range slices.Sorted(maps.Keys(c.pools)) {
		p := c.pools[name]
		size := p.pool.Status().Size
		note := func(level Level, text string) {
			findings = append(findings, Finding{level, "pool " + name + ": " + text})
		}
		faults := commandFaults(action.Command{Shell: p.options.Shell, Dir: p.options.Dir})
		for _, fault := range faults {
			note(Error, fault)
		}
		if len(faults) == 0 {
			note(OK, fmt.Sprintf("a size of %d; no worker was started", size))
		}
		forJobs, forTasks := c.usersOf(p.pool)
		workers := cmp.Or(c.Workers, defaultWorkers)
		switch {
		case !forJobs && !forTasks:
			note(Advice, "Nothing uses it; write `pool: "+name+"` under a task or a job type, or remove it.")
		case !forTasks && c.Workers != runner.NoWorkers && size > workers:
			note(Advice, fmt.Sprintf("Its size is %d, but a node works only %d jobs at a time; raise workers.", size, workers))
		}
	}
	return findings
}

// defaultWorkers is the runner's.
const defaultWorkers = 10

func (c *Config) usersOf(p *pool.Pool) (jobs, tasks bool) {
	uses := func(a action.Action) bool {
		checked, ok := a.(pool.Checked)
		return ok && checked.Pool == p
	}
	for _, t := range c.Jobs {
		jobs = jobs || uses(t.Action)
	}
	for _, t := range c.Tasks {
		tasks = tasks || uses(t.Action)
	}
	return jobs, tasks
}
