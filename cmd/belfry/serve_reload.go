package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/reload"
	"github.com/belfry-cron/belfry/runner"
)

// reloadInterval is how soon a server sees `belfry reload`.
const reloadInterval = 500 * time.Millisecond

// processStart is before any file was read.
var processStart = time.Now()

// reloader keeps a server in step with its file.
type reloader struct {
	started *config.Config
	runner  *runner.Runner
}

// serve reloads at each signal and each `belfry reload` until ctx ends. It
// returns an error once the database belongs to another environment than the file names.
func (s reloader) serve(ctx context.Context, hangups <-chan os.Signal) error {
	n := node.Of(s.runner)
	requests := reload.Listener{Node: n, LoadedAt: processStart, Reload: s.reload}
	ticker := time.NewTicker(reloadInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-hangups:
			_, _ = s.reload(ctx) // it has logged the outcome
		case <-ticker.C:
			if err := s.checkEnvironment(ctx); err != nil {
				return err
			}
			// The heartbeat reports a database that is down.
			if err := requests.Look(ctx); err != nil {
				n.Log.Debug("requests to reload cannot be answered", "error", err)
			}
		}
	}
}

// checkEnvironment reads the file again before it gives up, since `environment` may have just been added to it.
func (s reloader) checkEnvironment(ctx context.Context) error {
	follower := node.Of(s.runner).Hold
	wrong := follower.CheckEnvironment(follower.Last())
	if wrong == nil {
		return nil
	}
	if _, err := s.reload(ctx); err != nil {
		return wrong
	}
	return nil
}

// reload applies the file as it is now, and logs and returns what came of it.
func (s reloader) reload(ctx context.Context) (summary string, err error) {
	log := node.Of(s.runner).Log
	next, err := s.started.Reload()
	if err == nil {
		err = node.Of(s.runner).Hold.UseEnvironment(ctx, next.Environment)
	}
	if err != nil {
		log.Error("not reloaded; the old configuration stays in force", "error", err)
		return "", err
	}
	if err := apply(ctx, next, s.runner); err != nil {
		log.Error("the reload did not finish; send SIGHUP again", "error", err)
		return "", fmt.Errorf("the reload did not finish, so repeat it: %w", err)
	}
	logAdvice(ctx, next, s.runner)
	summary = english.Plural(len(next.Tasks), "task", "") + ", " + english.Plural(len(next.Jobs), "job type", "")
	if keys := s.started.NeedsRestart(next); len(keys) > 0 {
		log.Warn("some changes take a restart", "keys", keys)
		summary += "; a restart is needed for " + strings.Join(keys, ", ")
	}
	log.Info("reloaded", "file", next.Path,
		"tasks", len(next.Tasks), "job_types", len(next.Jobs), "schedules", len(next.Schedules))
	return summary, nil
}
