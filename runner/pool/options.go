package pool

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/naming"
)

// NoLimit lifts MaxJobs, MaxMemory, MaxAge or Idle.
const NoLimit = -1

// Options describe a pool. Only Name and Script are required.
type Options struct {
	// Name is written like a task's.
	Name string

	// Script starts one worker. Shell, Dir, Env and Hide are those of [action.Command].
	Script     string
	Shell, Dir string
	Env        map[string]string
	Hide       []string

	// Size is the most workers at a time: 10 unless set. They are started as they are needed.
	Size int
	// MaxJobs is the calls after which a worker is replaced: no limit unless set.
	MaxJobs int
	// MaxMemory is the resident bytes, its children's included, above which a worker is replaced:
	// 256 MiB unless set. It needs Linux.
	MaxMemory int64
	// MaxAge is the age at which a worker is replaced: an hour unless set.
	MaxAge time.Duration
	// Idle is how long a worker may have no call before it is stopped: five minutes unless set.
	Idle time.Duration
	// StartTimeout is how long a worker may take to become ready: a minute unless set.
	StartTimeout time.Duration

	// Logger is that of the runner which uses the pool unless set, or else slog's default.
	Logger *slog.Logger
}

// Validate says why no pool can be made.
func (o Options) Validate() error {
	if err := naming.Check(o.Name); err != nil {
		return err
	}
	var err error
	switch {
	case strings.TrimSpace(o.Script) == "":
		err = errors.New("it needs a command")
	case o.Size < 0 || o.StartTimeout < 0:
		err = errors.New("size and start_timeout cannot be negative")
	default:
		return nil
	}
	return fmt.Errorf("pool %s: %w", o.Name, err)
}

func (o Options) withDefaults() Options {
	o.Size = cmp.Or(o.Size, 10)
	o.MaxMemory = cmp.Or(o.MaxMemory, 256<<20)
	o.MaxAge = cmp.Or(o.MaxAge, time.Hour)
	o.Idle = cmp.Or(o.Idle, 5*time.Minute)
	o.StartTimeout = cmp.Or(o.StartTimeout, time.Minute)
	return o
}

// reaches reports whether a limit is set and value has come up to it.
func reaches[T int | int64 | time.Duration](value, limit T) bool { return limit > 0 && value >= limit }
