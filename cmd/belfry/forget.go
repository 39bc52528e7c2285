package main

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
)

func forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget TASK",
		Short: "Retire a task that only a stopped node had",
		Long: "Stop showing and watching a task that no serving node has, and drop the triggers that wait for it.\n\n" +
			"Its history and dates stay, and it returns when a node serves or ticks with it.\n" +
			"The exit code is 1 while a serving node has the task, and 2 if there is no such task.",
		Example: "  belfry forget shop.feed.build",
		Args:    needs("the name of a task"),
		RunE:    configured(forget),
	}
}

func forget(ctx context.Context, c *config.Config, args []string) error {
	r, err := openRunner(ctx, c, "cli", slog.LevelWarn)
	if err != nil {
		return err
	}
	defer closeRunner(r)
	name := strings.ToLower(args[0])
	if err := r.Tasks.Forget(ctx, name); err != nil {
		return &exitError{refusalCode(err), err}
	}
	audit.OfNode(node.Of(r)).Note(ctx, audit.Change{Who: who(), Action: "task.forget", Target: name})
	fmt.Printf("%s is retired. Its history stays.\n", name)
	if _, defined := r.Tasks.Get(name); defined {
		fmt.Printf("%s still has it, so it returns at the next serve or tick with that file.\n", c.Path)
	}
	return nil
}
