// Package config reads belfry.yaml and turns it into tasks, job types,
// schedules, sources, pools, services and the settings of a node.
//
// Each mapping of the file is read through a table of keys (see fields), so a
// new key is one entry in the table of its mapping.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/netip"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/internal/signon"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

// FileName is the file that Load looks for in the current folder.
const FileName = "belfry.yaml"

// DefaultListen is the address of a server whose configuration names none.
const DefaultListen = "127.0.0.1:8080"

// Config is a valid configuration. A zero duration stands for the runner's default.
type Config struct {
	Path            string // as the user named it
	Database        string
	Environment     string
	Listen          string
	Labels          []string
	BaseURL         string
	TrustedProxies  []netip.Prefix
	Location        *time.Location
	CronToken       string
	APIToken        string
	AdminPassword   string
	Workers         int // as in runner.Options: 0 is the default, runner.NoWorkers none
	MaxConnections  int // 0 is the default
	Retention       time.Duration
	NodeTimeout     time.Duration
	OnCutOff        runner.CutOff
	ShutdownTimeout time.Duration
	Alerts          alert.Config

	OIDC                  *signon.Config // nil without single sign-on
	NoPasswords           bool
	HideErrorsFromViewers bool

	Sources   map[string]*source.Source
	Services  []service.Service
	Tasks     []task.Task         // in the order of the files
	Jobs      []job.Type          // likewise
	Schedules []schedule.Schedule // of the tasks, then of the job types
	Secrets   []string            // values that no page, stored error or log may show
	// IncludeAdvice says where `include` may have missed a file.
	IncludeAdvice []string

	routePlaces []position // of Alerts.Routes
	included    []includedFile
	places      map[definition]position
	pools       map[string]*definedPool
	selections  []selection
	opened      openSources
	// misplaced has the variables of env_file that work only in the environment of the process.
	misplaced []string
}

// openSources holds every source that a Config and its reloads have opened.
// One that a reload drops stays open, as a live run may still be using it.
type openSources map[sourceKey]*source.Source

type sourceKey struct{ name, address string }

// Load reads the file at path or, when path is empty, the one that
// BELFRY_CONFIG names or the one in the current folder. It connects to nothing.
// The error has a line for each fault, and holds no secret.
func Load(path string) (*Config, error) {
	path = cmp.Or(path, os.Getenv("BELFRY_CONFIG"))
	if path == "" {
		path = startedBy.defaultPath()
	}
	opened := openSources{}
	c, err := load(path, opened, nil)
	if err != nil {
		return nil, errors.Join(err, opened.close())
	}
	return c, nil
}

// Reload reads the file again and leaves c as it is. Sources whose address is
// unchanged are shared between the two. c's time zone stays the default, and alerts link to its base_url.
func (c *Config) Reload() (*Config, error) {
	next, err := load(c.Path, c.opened, c.Location)
	if err != nil {
		return nil, err
	}
	next.Alerts.BaseURL = c.BaseURL
	return next, nil
}

// Close closes the sources of c and of all its reloads.
func (c *Config) Close() error {
	return c.opened.close()
}

// NeedsRestart names the keys that differ in next and that a reload does not apply.
func (c *Config) NeedsRestart(next *Config) []string {
	same := map[string]bool{
		"database":         c.Database == next.Database,
		"listen":           c.Listen == next.Listen,
		"labels":           slices.Equal(c.Labels, next.Labels),
		"base_url":         c.BaseURL == next.BaseURL,
		"trusted_proxies":  slices.Equal(c.TrustedProxies, next.TrustedProxies),
		"timezone":         c.Location.String() == next.Location.String(),
		"cron_token":       c.CronToken == next.CronToken,
		"api_token":        c.APIToken == next.APIToken,
		"workers":          c.Workers == next.Workers,
		"max_connections":  c.MaxConnections == next.MaxConnections,
		"retention":        c.Retention == next.Retention,
		"node_timeout":     c.NodeTimeout == next.NodeTimeout,
		"on_cut_off":       c.OnCutOff == next.OnCutOff,
		"shutdown_timeout": c.ShutdownTimeout == next.ShutdownTimeout,

		"oidc":               reflect.DeepEqual(c.OIDC, next.OIDC),
		"passwords":          c.NoPasswords == next.NoPasswords,
		"viewers_see_errors": c.HideErrorsFromViewers == next.HideErrorsFromViewers,
	}
	maps.DeleteFunc(same, func(_ string, same bool) bool { return same })
	return slices.Sorted(maps.Keys(same))
}

func (o openSources) close() error {
	var errs []error
	for _, s := range o {
		errs = append(errs, s.Close())
	}
	clear(o)
	return errors.Join(errs...)
}

func load(path string, opened openSources, runningZone *time.Location) (*Config, error) {
	r := newReader(path, opened, runningZone)
	root, err := r.readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s: make one with `belfry init`, or name yours with --config", path)
	}
	if err != nil {
		return nil, err
	}
	r.main = root.file
	r.settings(root)
	if err := r.err(); err != nil {
		return nil, err
	}
	r.config.misplaced = root.file.misplacedVariables()
	return r.config, nil
}

// Actions returns the action of each task and job type.
func (c *Config) Actions() []action.Action {
	var actions []action.Action
	for _, t := range c.Tasks {
		actions = append(actions, t.Action)
	}
	for _, t := range c.Jobs {
		actions = append(actions, t.Action)
	}
	return actions
}

// ScheduleOf returns a task's schedule or expectation, or nil.
func (c *Config) ScheduleOf(task string) *schedule.Schedule {
	for _, s := range c.Schedules {
		if s.Kind == schedule.Task && s.Name == task {
			return &s
		}
	}
	return nil
}
