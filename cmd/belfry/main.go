// Command belfry runs a web application's cron tasks and background jobs, with a dashboard.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // time zones work on a host that has no files for them

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/process"
)

const (
	exitFailure = 1
	exitBadUse  = 2
)

// exitError ends the program with a code. Its err is nil if the command has already printed why.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }

func badUse(format string, args ...any) error {
	return &exitError{exitBadUse, fmt.Errorf(format, args...)}
}

func main() {
	os.Exit(execute())
}

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for an orderly end. The second one kills.
	context.AfterFunc(ctx, stop)
	if os.Getpid() == 1 {
		reaping, stopReaping := context.WithCancel(context.Background())
		defer stopReaping()
		go process.ReapOrphans(reaping)
	}

	cmd, err := rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, hasCode := errors.AsType[*exitError](err)
	if !hasCode { // cobra has refused the command line
		exit = &exitError{exitBadUse, fmt.Errorf("%s\nsee `%s --help`", strings.TrimSpace(err.Error()), cmd.CommandPath())}
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "belfry:", exit.err)
	}
	return exit.code
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "belfry",
		Short:         "Belfry runs a web application's cron tasks and background jobs, with a dashboard",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("belfry {{.Version}}\n")
	root.PersistentFlags().StringP("config", "c", "", "the configuration `file` (default $BELFRY_CONFIG, or ./belfry.yaml)")
	addLogFlags(root)
	root.AddCommand(
		initCommand(),
		serveCommand(),
		runCommand(),
		backfillCommand(),
		tickCommand(),
		forgetCommand(),
		statusCommand(),
		runsCommand(),
		logsCommand(),
		pauseCommand(),
		resumeCommand(),
		holdCommand(),
		releaseCommand(),
		reloadCommand(),
		adoptCommand(),
		enqueueCommand(),
		importCommand(),
		exportCommand(),
		nextCommand(),
		checkCommand(),
		userCommand(),
		tokenCommand(),
		migrateCommand(),
		copyCommand(),
		versionCommand(),
	)
	addCompletion(root)
	return root
}

type runFunc = func(cmd *cobra.Command, args []string) error

// withExitCode gives the errors of run exit code 1, unless they have a code. An error
// without one is taken for cobra's, which is bad use.
func withExitCode(run runFunc) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, marked := errors.AsType[*exitError](err); err == nil || marked {
			return err
		}
		return &exitError{exitFailure, err}
	}
}

// needs accepts exactly the arguments that are named.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s needs %s", cmd.Name(), names[len(args)])
		}
		if len(args) > len(names) {
			return fmt.Errorf("too many arguments; write `%s`", cmd.UseLine())
		}
		return nil
	}
}
