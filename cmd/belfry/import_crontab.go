package main

import (
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/crontab"
)

func importCrontabCommand() *cobra.Command {
	var (
		system   bool
		zoneName string
	)
	cmd := &cobra.Command{
		Use:   "crontab FILE",
		Short: "Print a belfry.yaml that does what a crontab did",
		Long: "Print a belfry.yaml that does what a crontab did, by the rules of Debian's cron. - is stdin.\n\n" +
			"Stderr says what did not carry over, and how to switch. The crontab is left as it is.",
		Example: "  crontab -l | belfry import crontab - >imported.yaml\n  belfry import crontab --system /etc/cron.d/shop",
		Args:    needs("a file, or - for stdin"),
		RunE: withExitCode(func(_ *cobra.Command, args []string) error {
			zone, err := cronZone(zoneName)
			if err != nil {
				return err
			}
			name, file, err := openInput(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			result, err := crontab.Import(file, crontab.Source{Name: name, System: system, Zone: zone.String(), Home: homeOf})
			if err != nil {
				return badUse("nothing was imported:\n%w", err)
			}
			if err := printResult(result); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, switchText, english.Plural(result.Tasks, "task", ""), zone)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&system, "system", false, "a user follows each schedule, as in /etc/crontab and /etc/cron.d")
	cmd.Flags().StringVar(&zoneName, "tz", "", cronZoneUsage)
	return cmd
}

const switchText = `Imported %s, with times in %s. Unlike under cron:
  - a run is skipped while the task's last one is still going;
  - output goes to the history, and no mail is sent until you set alerts.email;
  - commands run as Belfry's user, and also see its environment, such as PATH.
To switch:
  1. Save the output as belfry.yaml, or save it beside the one that you have and name it there under include.
     It holds any secret that the crontab held.
  2. Run "belfry check", and try a task with "belfry run NAME".
  3. Comment the lines out of the crontab, or each will run twice.
  4. Start "belfry serve".
`

func printResult(result crontab.Result) error {
	_, err := fmt.Print(result.Text)
	for _, warning := range result.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	return err
}

const cronZoneUsage = "the IANA `zone` of the host that cron runs on (default this host's)"

// cronZone reads --tz, or else finds the zone of this host.
func cronZone(name string) (*time.Location, error) {
	candidates := []string{name}
	if name == "" {
		link, _ := os.Readlink("/etc/localtime")
		debian, _ := os.ReadFile("/etc/timezone")
		candidates = []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), link, strings.TrimSpace(string(debian))}
		if _, err := os.Stat("/etc/localtime"); err != nil {
			candidates = append(candidates, "UTC")
		}
	}
	for _, candidate := range candidates {
		if _, below, ok := strings.Cut(candidate, "zoneinfo/"); ok {
			candidate = below
		}
		if zone, err := time.LoadLocation(candidate); err == nil && candidate != "" && candidate != "Local" {
			return zone, nil
		}
	}
	if name == "" {
		return nil, badUse("this host does not say the name of its time zone; give it with --tz, such as --tz Europe/Prague")
	}
	return nil, badUse("--tz: %q is not a time zone; write its IANA name, such as Europe/Prague or UTC", name)
}

// homeOf returns the home folder of a user, or of the caller, if it exists.
func homeOf(name string) string {
	home := os.Getenv("HOME")
	if name != "" {
		account, err := user.Lookup(name)
		if err != nil {
			return ""
		}
		home = account.HomeDir
	}
	if _, err := os.Stat(home); err != nil {
		return ""
	}
	return home
}
