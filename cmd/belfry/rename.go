package main

import (
	"context"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
)

// logAdvice logs the advice on names and on `include`, for whoever deploys without `belfry check`.
func logAdvice(ctx context.Context, c *config.Config, r *runner.Runner) {
	n := node.Of(r)
	sentences, err := c.RenameAdvice(ctx, n.DB)
	if err != nil {
		n.Log.Warn("there is no advice on renames", "error", err)
	}
	for _, sentence := range append(sentences, c.IncludeAdvice...) {
		n.Log.Warn(sentence)
	}
}
