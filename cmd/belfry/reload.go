package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/reload"
)

func reloadCommand() *cobra.Command {
	wait := durationFlag{length: 2 * time.Minute, text: "2m"}
	cmd := &cobra.Command{
		Use:   "reload",
		Short: "Make every serving node read its file again",
		Long: "Make every serving node read its file again, as SIGHUP does, and wait for their answers.\n\n" +
			"The exit code is 1 if a node refused its file or did not answer. One that refuses keeps what it had.",
		Args: needs(),
		RunE: operating(func(ctx context.Context, o operator, _ []string) error {
			n := node.Of(o.Runner)
			audit.OfNode(n).Note(ctx, audit.Change{Who: o.by.Name, Action: "node.reload"})
			answers, err := reload.Ask(ctx, n, wait.length)
			if err != nil {
				return err
			}
			if len(answers) == 0 {
				fmt.Println("No node is serving, so there is nothing to reload.")
			}
			return reportReloads(answers, wait.text)
		}),
	}
	cmd.Flags().Var(&wait, "wait", "wait up to this `duration` for the answers")
	return cmd
}

// reportReloads prints the nodes that are well, and returns the others as an error.
func reportReloads(answers []reload.Answer, waited string) (failed error) {
	for _, a := range answers {
		switch a.Outcome {
		case reload.Reloaded:
			fmt.Printf("%s has reloaded: %s\n", a.Node, a.Message)
		case reload.Gone:
			fmt.Printf("%s has stopped, or was declared dead.\n", a.Node)
		case reload.Refused:
			faults := strings.ReplaceAll(a.Message, "\n", "\n  ")
			failed = errors.Join(failed, fmt.Errorf("%s has not reloaded:\n  %s", a.Node, faults))
		case reload.Unanswered:
			failed = errors.Join(failed, fmt.Errorf("%s has not answered in %s", a.Node, waited))
		}
	}
	return failed
}
