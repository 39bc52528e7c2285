package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/redact"
)

func exportMarkdownCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "markdown",
		Short:   "Print a table of the tasks: name, how often, URL and description",
		Example: "  belfry export markdown >docs/tasks.md",
		Args:    needs(),
		RunE: configured(func(_ context.Context, c *config.Config, _ []string) error {
			_, err := fmt.Print(manual(c))
			return err
		}),
	}
}

const manualHead = "# Tasks\n\n" +
	"A call to a task's URL needs the header `Authorization: Bearer <cron_token>`.\n\n" +
	"| Task | How often | URL | Description |\n|---|---|---|---|\n"

func manual(c *config.Config) string {
	var (
		out     strings.Builder
		secrets redact.Secrets
	)
	secrets.Add(c.Secrets...)
	out.WriteString(manualHead)
	for _, t := range c.Tasks {
		often := onDemand
		if s := c.ScheduleOf(t.Name); s != nil {
			often = fmt.Sprintf("%s (%s)", s.Spec.Words(), t.Location)
			if s.Expect {
				often += ", by an outside cron"
			}
		}
		if len(t.After) > 0 {
			often = withPredecessors(often, t.After)
		}
		address := strings.NewReplacer("|", "%7C", "`", "%60").Replace(triggerURL(c, t.Name))
		fmt.Fprintf(&out, "| `%s` | %s | `%s` | %s |\n", t.Name, cell(often), address, cell(secrets.Scrub(t.Description)))
	}
	return out.String()
}

const onDemand = "On demand"

func withPredecessors(often string, after []string) string {
	names := english.WordSeries(after, "and")
	if often == onDemand {
		return "After " + names
	}
	return often + ", after " + names
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")

// cell keeps text on one line, and from being read as Markdown or HTML.
func cell(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}
