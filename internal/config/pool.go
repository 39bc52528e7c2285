package config

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/pool"
)

const (
	underAPool = "under a pool, indented below its name in `pools:`"
	besidePool = "beside `pool:`, under the task or job type that uses the pool"
)

var notPoolKeys = map[string]string{
	"timeout": besidePool, "ok_if": besidePool, "error_if": besidePool, "max_attempts": besidePool,
	"backoff": besidePool, "concurrency": besidePool + "; `size` limits the pool's workers",
	"workers": atTheTop + "; `size` limits a pool's workers",
	"tasks":   atTheTop, "jobs": atTheTop,
}

// definedPool is an entry of `pools`. It starts no worker until it is called, so one that nothing uses needs no Close.
type definedPool struct {
	pool    *pool.Pool
	options pool.Options
}

// pool reads an entry of `pools`. A faulty one stays in the map as nil, so that what names it is not blamed as well.
func (r *reader) pool(v value) {
	c := r.config
	c.pools[v.key] = nil
	if err := naming.Check(v.key); err != nil {
		v.fault(err.Error())
		return
	}
	if v.node.Kind == yaml.ScalarNode && !v.absent() {
		v.fail("write the command under its own key, as in {command: php artisan belfry:work}")
		return
	}
	var keys actionKeys
	options := pool.Options{Name: v.key, Size: max(c.Workers, 0)}
	read := r.faultless(func() {
		v.fields([]field{
			{"command", keep(&keys.command)},
			{"shell", keep(&keys.shell)},
			{"dir", keep(&keys.dir)},
			{"env", keep(&keys.env)},
			{"size", into(&options.Size, value.poolSize)},
			{"max_jobs", into(&options.MaxJobs, limit("a whole number from 1 up, such as 1000", positiveCount))},
			{"max_memory", into(&options.MaxMemory, limit(aMemorySize, memorySize))},
			{"max_age", into(&options.MaxAge, limit(aDuration, positiveDuration))},
			{"idle", into(&options.Idle, limit(aDuration, positiveDuration))},
			{"start_timeout", into(&options.StartTimeout, value.duration)},
		}, notPoolKeys)
	})
	if read && !keys.command.given() {
		v.fail("there is no `command`; add the one that starts a worker")
	}
	if !keys.command.given() {
		return
	}
	command := keys.commandAction()
	options.Script = command.Script
	options.Shell = command.Shell
	options.Dir = command.Dir
	options.Env = command.Env
	options.Hide = command.Hide
	if len(r.faults) > 0 {
		return
	}
	p, err := pool.New(options)
	if err != nil {
		v.fault(err.Error())
		return
	}
	c.pools[v.key] = &definedPool{pool: p, options: options}
}

func (v value) poolSize() int {
	return v.within(1, maxWorkers, "a number of workers; write 1 to 10000")
}

// limit makes the reader of a pool's limit, which `none` lifts.
func limit[T int | int64 | time.Duration](want string, parse func(string) (T, bool)) func(value) T {
	return func(v value) T {
		return convert(v, want+", or none", func(s string) (T, bool) {
			if strings.EqualFold(s, "none") {
				return pool.NoLimit, true
			}
			return parse(s)
		})
	}
}

const aMemorySize = "a size of 1MB or more; write a number and its unit, such as 256MiB or 1.5GiB"

// memorySize refuses a comma, since 1,5GB would be read as 15GB.
func memorySize(s string) (int64, bool) {
	n, err := humanize.ParseBytes(s)
	return int64(n), err == nil && humanize.MByte <= n && n <= math.MaxInt64 && !strings.Contains(s, ",")
}

// poolAction reads the name of a pool.
func (v value) poolAction(conditions conditionKeys) action.Action {
	if v.node.Kind != yaml.ScalarNode {
		v.fail("describe the pool under `pools:` at the top level, and write its name here")
		return nil
	}
	name, ok := v.tryText()
	if !ok {
		return nil
	}
	checked := pool.Checked{OKIf: conditions.okIf.condition(), ErrorIf: conditions.errorIf.condition()}
	pools := v.r.config.pools
	found, known := pools[name]
	switch {
	case found != nil:
		checked.Pool = found.pool
	case known:
	case len(pools) == 0 || strings.Contains(name, " "):
		v.fail("unknown pool %s; give its command a name under `pools:`, and write that name here", shown(v.node.Value))
	default:
		v.fail("unknown pool %s; %s", shown(v.node.Value), suggest(name, slices.Sorted(maps.Keys(pools))))
	}
	return checked
}
