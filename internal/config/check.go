package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/source"
)

// Level says how much a Finding matters.
type Level string

// The levels. Only Error means that something will not work.
const (
	OK     Level = "ok"
	Advice Level = "advice"
	Error  Level = "error"
)

// Finding is one line of the report of Check. It holds no secret.
type Finding struct {
	Level Level
	Text  string
}

const probeTimeout = 15 * time.Second

// Check reaches the database and each source, and tries each items.select, then
// gives advice. It creates nothing, migrates nothing and runs no action.
func (c *Config) Check(ctx context.Context) []Finding {
	var (
		findings []Finding
		secrets  redact.Secrets
	)
	secrets.Add(c.Secrets...)
	note := func(level Level, text string) {
		if level != OK {
			text = c.withPlace(text)
		}
		findings = append(findings, Finding{level, secrets.Scrub(text)})
	}
	probe := func(subject string, try func(context.Context) (string, error)) bool {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		state, err := try(ctx)
		switch {
		case err == nil:
			note(OK, subject+": "+state)
		case strings.HasPrefix(subject, "source ") && strings.HasPrefix(err.Error(), subject):
			note(Error, err.Error())
		default:
			note(Error, subject+": "+err.Error())
		}
		return err == nil
	}

	checkCommand := func(subject, runsOn string, a action.Action) {
		if !c.runsHere(runsOn) {
			note(OK, subject+": it runs on "+runsOn+", not on this host, so its action was not checked")
		} else if command, ok := a.(action.Command); ok {
			for _, fault := range commandFaults(command) {
				note(Error, subject+": "+fault)
			}
		}
	}

	note(OK, c.Path+": "+inventory(len(c.Tasks), len(c.Jobs), len(c.Sources)))
	for _, f := range c.included {
		has := inventory(c.countIn(f.path, "task"), c.countIn(f.path, "job type"), c.countIn(f.path, "source"))
		note(OK, "of those, "+f.path+" has "+has)
	}
	var seen observations
	var advised sourceAdvice
	probe("database", func(ctx context.Context) (string, error) { return c.probeDatabase(ctx, &seen) })
	if c.OIDC != nil {
		probe("oidc", c.probeProvider)
	}
	reached := map[*source.Source]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		s := c.Sources[name]
		reached[s] = probe("source "+name, func(ctx context.Context) (string, error) { return probeSource(ctx, s, &advised) })
		limit := db.AppPoolOf(s).ServerLimit()
		for _, sentence := range advice.ForBound(c.bound().On(limit), limit) {
			if !slices.Contains(seen.database, sentence) {
				advised.add("source "+name, sentence)
			}
		}
	}
	for _, t := range c.Tasks {
		i := slices.IndexFunc(c.selections, func(s selection) bool { return s.task == t.Name })
		if i >= 0 && reached[c.selections[i].keys.source] {
			probe("task "+t.Name, func(ctx context.Context) (string, error) {
				return probeSelect(ctx, t, c.selections[i], &advised)
			})
		}
		checkCommand("task "+t.Name, t.RunsOn, t.Action)
	}
	for _, t := range c.Jobs {
		checkCommand("job type "+t.Name, t.RunsOn, t.Action)
		advised.add("job type "+t.Name, advice.ForSQL(t.Action))
	}
	for _, finding := range c.poolFindings() {
		note(finding.Level, finding.Text)
	}
	for _, s := range c.Schedules {
		what := "schedule"
		if s.Expect {
			what = "expected runs"
		}
		note(OK, fmt.Sprintf("%s of %s %s: %s (%s)", what, s.Kind, s.Name, s.Spec.Words(), s.Location))
	}
	for _, sentence := range slices.Concat(advised, c.advise(seen)) {
		note(Advice, sentence)
	}
	return findings
}

func inventory(tasks, jobTypes, sources int) string {
	return fmt.Sprintf("%s, %s, %s",
		english.Plural(tasks, "task", ""), english.Plural(jobTypes, "job type", ""), english.Plural(sources, "source", ""))
}

func (c *Config) probeDatabase(ctx context.Context, seen *observations) (string, error) {
	address, err := db.ParseAddress(c.Database)
	if err != nil {
		return "", err
	}
	// Opening a SQLite database would create it.
	if _, err := os.Stat(address.Path); address.Engine == db.SQLite && errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(address.Path)); err != nil {
			return "", fmt.Errorf("%s cannot be created: there is no folder %s", address, filepath.Dir(address.Path))
		}
		return address.String() + " does not exist yet; the first start creates it", nil
	}
	database, err := c.OpenDatabase(ctx)
	if err != nil {
		return "", err
	}
	defer database.Close()
	if seen.database, err = advice.ForDatabase(ctx, database); err != nil {
		return "", err
	}
	pending, err := database.Pending(ctx)
	if err != nil {
		return "", err
	}
	if pending == 0 {
		if seen.renames, err = c.RenameAdvice(ctx, database); err != nil {
			return "", err
		}
		state, err := holdstate.Read(ctx, database.Queries)
		if err != nil {
			return "", err
		}
		if err := state.CheckEnvironment(c.Environment); err != nil {
			return "", err
		}
		seen.runs, err = c.recentRuns(ctx, database)
		return address.String() + " is up to date", err
	}
	return fmt.Sprintf("%s has %s pending; the next start migrates it", address, english.Plural(pending, "migration", "")), nil
}
