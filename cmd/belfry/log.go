package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// logChoice is what the user has asked of the log. It travels in the command's context.
type logChoice struct {
	json  bool
	level slog.Leveler // nil leaves it to the command
}

type logChoiceKey struct{}

var logLevels = map[string]slog.Leveler{
	"debug": slog.LevelDebug,
	"info":  slog.LevelInfo,
	"warn":  slog.LevelWarn,
	"error": slog.LevelError,
}

func addLogFlags(root *cobra.Command) {
	root.PersistentFlags().String("log-format", "", "the log's `format`: text or json (default $BELFRY_LOG_FORMAT, or text)")
	root.PersistentFlags().String("log-level", "",
		"log from this `level` up: debug, info, warn or error (default $BELFRY_LOG_LEVEL, or the command's own)")
	completeFlag(root, "log-format", oneOf("text", "json"))
	completeFlag(root, "log-level", oneOf("debug", "info", "warn", "error"))
	root.PersistentPreRunE = chooseLog
}

func chooseLog(cmd *cobra.Command, _ []string) error {
	format, from := setting(cmd, "log-format", "BELFRY_LOG_FORMAT")
	if format != "" && format != "text" && format != "json" {
		return fmt.Errorf("%s: %q is not text or json", from, format)
	}
	level, from := setting(cmd, "log-level", "BELFRY_LOG_LEVEL")
	if level != "" && logLevels[level] == nil {
		return fmt.Errorf("%s: %q is not debug, info, warn or error", from, level)
	}
	// Any flag wins over the environment.
	if flags := cmd.Flags(); !flags.Changed("log-level") && (flags.Changed("quiet") || flags.Changed("verbose")) {
		level = ""
	}
	cmd.SetContext(context.WithValue(cmd.Context(), logChoiceKey{}, logChoice{json: format == "json", level: logLevels[level]}))
	return nil
}

// setting returns the value of a flag or else of a variable, and which of them it was.
func setting(cmd *cobra.Command, flag, variable string) (value, from string) {
	if cmd.Flags().Changed(flag) {
		return normalWord(cmd.Flag(flag).Value.String()), "--" + flag
	}
	return normalWord(os.Getenv(variable)), variable
}

func normalWord(text string) string {
	return strings.ToLower(strings.TrimSpace(text))
}

// newLogger logs to stderr, from level up unless the user has chosen another.
func newLogger(ctx context.Context, level slog.Level) *slog.Logger {
	choice, _ := ctx.Value(logChoiceKey{}).(logChoice)
	options := &slog.HandlerOptions{Level: level}
	if choice.level != nil {
		options.Level = choice.level
	}
	if choice.json {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
