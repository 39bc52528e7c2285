package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/change"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
)

// operator is what the commands that look at work, or stop it, act through.
type operator struct {
	*runner.Runner
	config  *config.Config
	changes *change.Maker
	by      auth.Principal
}

// operating gives run an operator, on a node of its own that starts no work.
func operating(run func(ctx context.Context, o operator, args []string) error) runFunc {
	return configured(func(ctx context.Context, c *config.Config, args []string) error {
		return operate(ctx, c, func(o operator) error { return run(ctx, o, args) })
	})
}

func operate(ctx context.Context, c *config.Config, run func(operator) error) error {
	r, err := openRunner(ctx, c, "cli", slog.LevelWarn)
	if err != nil {
		return err
	}
	defer closeRunner(r)
	return run(operator{Runner: r, config: c, changes: change.New(r, audit.OfNode(node.Of(r))), by: auth.Principal{Name: who()}})
}

func (o operator) now() time.Time { return node.Of(o.Runner).DB.Now() }

// localTime writes a time in the file's zone.
func (o operator) localTime(t time.Time) string {
	return t.In(o.Location()).Format("2006-01-02 15:04:05 MST")
}

// printJSON writes one value on one line.
func printJSON[T any](value T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

// durationFlag is a length of time over 0, as belfry.yaml writes it.
type durationFlag struct {
	length time.Duration
	text   string
	// zeroAllowed is for a wait, which may be none.
	zeroAllowed bool
}

func (d *durationFlag) Set(text string) error {
	length, ok := duration.Parse(text)
	if !ok || length == 0 && !d.zeroAllowed {
		return errors.New("write a number over 0 and its unit, such as 90s, 5m or 7d")
	}
	d.length = length
	d.text = text
	return nil
}

func (d *durationFlag) String() string { return d.text }

func (d *durationFlag) Type() string { return "duration" }
