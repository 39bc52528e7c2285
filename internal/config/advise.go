package config

import (
	"context"
	"os"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/task"
)

// observations are what Check learns from the database, if it reaches it.
type observations struct {
	database []string              // advice on the server
	runs     map[string][]task.Run // each task's latest
	renames  []string
}

func (c *Config) recentRuns(ctx context.Context, database *db.DB) (runs map[string][]task.Run, err error) {
	// Reading the history takes only the database: Check does not join as a node.
	history := task.NewHistory(database)
	runs = map[string][]task.Run{}
	for _, t := range c.Tasks {
		runs[t.Name], err = history.List(ctx, task.Filter{Task: t.Name, Limit: advice.Recent})
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func (c *Config) advise(seen observations) (all []string) {
	for _, sentence := range seen.database {
		all = append(all, "database: "+sentence)
	}
	all = append(all, seen.renames...)
	for _, t := range c.Tasks {
		for _, sentence := range advice.ForTask(t, c.ScheduleOf(t.Name), seen.runs[t.Name], time.Now()) {
			all = append(all, "task "+t.Name+": "+sentence)
		}
		if sentence := advice.ForCatchUp(t, c.ScheduleOf(t.Name)); sentence != "" {
			all = append(all, "task "+t.Name+": "+sentence)
		}
	}
	all = append(all, c.routeAdvice()...)
	if c.Workers == runner.NoWorkers && len(c.Jobs) > 0 {
		all = append(all, "workers is 0, so jobs wait; run `belfry tick` or a node that has workers.")
	}
	if c.Alerts.HasChannel() && c.BaseURL == "" {
		all = append(all, "base_url is empty, so alerts cannot link to the dashboard; "+
			"set it to the address at which browsers reach Belfry.")
	}
	for _, name := range c.misplaced {
		all = append(all, name+misplacedAdvice)
	}
	for _, f := range c.included {
		for _, name := range f.misplaced {
			all = append(all, f.path+": "+name+misplacedAdvice)
		}
	}
	all = append(all, c.IncludeAdvice...)
	all = append(all, c.providerAdvice()...)
	if c.CronToken == "" {
		all = append(all, advice.NoCronToken)
	}
	secrets := advice.Secrets{AdminPassword: c.AdminPassword, CronToken: c.CronToken, APIToken: c.APIToken}
	all = append(all, advice.ForSecrets(secrets)...)
	return all
}

const misplacedAdvice = " in env_file does not reach Belfry's own connections; " +
	"if they need it, set it in the environment that starts Belfry."

// misplacedVariables finds those that Go's TLS and HTTP packages read, and which only env_file sets.
func (f *file) misplacedVariables() (names []string) {
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		if value := f.variables[name].value; value != "" && value != os.Getenv(name) {
			names = append(names, name)
		}
	}
	return names
}
