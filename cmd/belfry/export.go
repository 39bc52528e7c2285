package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/crontab"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print a manual of the tasks, or a crontab that starts them",
		RunE: func(*cobra.Command, []string) error {
			return badUse("say what to export: `belfry export markdown` or `belfry export crontab`")
		},
	}
	cmd.AddCommand(exportMarkdownCommand(), exportCrontabCommand())
	return cmd
}

func exportCrontabCommand() *cobra.Command {
	var (
		zoneName, headerFile string
		header               bool
	)
	cmd := &cobra.Command{
		Use:   "crontab",
		Short: "Print crontab lines for the tasks that have `expect`",
		Long: "Print a crontab line that calls the trigger URL for each task that has `expect`.\n\n" +
			"The lines hold no token: curl reads it from a file, whose content --header prints.",
		Example: "  belfry export crontab\n  (umask 077; belfry export crontab --header >~/.belfry-cron-header)",
		Args:    needs(),
		RunE: configured(func(_ context.Context, c *config.Config, _ []string) error {
			if !header {
				return exportCrontab(c, zoneName, headerFile)
			}
			if c.CronToken == "" {
				return errors.New(noCronToken)
			}
			_, err := fmt.Println("Authorization: Bearer", c.CronToken)
			return err
		}),
	}
	cmd.Flags().StringVar(&zoneName, "tz", "", cronZoneUsage)
	cmd.Flags().StringVar(&headerFile, "header-file", ".belfry-cron-header",
		"the `file` that curl reads the token from; a relative path starts at the home folder")
	cmd.Flags().BoolVar(&header, "header", false, "print the content of that file, with the token, in place of the crontab")
	return cmd
}

const noCronToken = "cron_token is empty, so the trigger URL refuses these calls; set it"

func exportCrontab(c *config.Config, zoneName, headerFile string) error {
	zone, err := cronZone(zoneName)
	if err != nil {
		return err
	}
	var (
		calls    []crontab.Call
		warnings []string
	)
	for _, t := range c.Tasks {
		s := c.ScheduleOf(t.Name)
		if s == nil || !s.Expect {
			continue
		}
		calls = append(calls, crontab.Call{Task: t.Name, URL: triggerURL(c, t.Name), Spec: s.Spec, Zone: t.Location})
		for name, param := range t.Params {
			if param.Default == "" && param.Pattern != nil && !param.Pattern.MatchString("") {
				warnings = append(warnings, fmt.Sprintf("%s needs the param %s; add &%[2]s=VALUE to its address", t.Name, name))
			}
		}
	}
	if len(calls) == 0 {
		return fmt.Errorf("no task in %s has `expect`, which says that an outside cron starts it; "+
			"for those with `schedule`, run `belfry serve` or `belfry tick`", c.Path)
	}
	if c.CronToken == "" {
		warnings = append(warnings, noCronToken)
	}
	if c.BaseURL == "" {
		warnings = append(warnings,
			"there is no base_url, so the lines call the address in `listen`; set it if cron runs on another host")
	}
	target := crontab.Target{Zone: zone, HeaderFile: strings.TrimPrefix(headerFile, "~/"), Now: time.Now()}
	result, err := crontab.Export(calls, target)
	if err != nil {
		return err
	}
	result.Warnings = append(result.Warnings, warnings...)
	return printResult(result)
}

func triggerURL(c *config.Config, task string) string {
	host, port, _ := net.SplitHostPort(c.Listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return cmp.Or(c.BaseURL, "http://"+net.JoinHostPort(host, port)) + "/cron/" + strings.ReplaceAll(task, ".", "/")
}
