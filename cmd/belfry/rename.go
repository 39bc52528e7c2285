package main

import (
	"context"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
)

// warnOfRenames logs the advice on names, for whoever deploys without `belfry check`.
func warnOfRenames(ctx context.Context, c *config.Config, r *runner.Runner) {
	n := node.Of(r)
	sentences, err := c.RenameAdvice(ctx, n.DB)
	if err != nil {
		n.Log.Warn("there is no advice on renames", "error", err)
	}
	for _, sentence := range sentences {
		n.Log.Warn(sentence)
	}
}
