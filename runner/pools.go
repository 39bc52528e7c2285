package runner

import (
	"context"

	"github.com/belfry-cron/belfry/runner/pool"
)

// Pools returns each pool of each live node with its workers, by name and node, and the outages
// that nodes such as ticks have left behind. Other nodes' pools are as of their last heartbeat.
func (r *Runner) Pools(ctx context.Context) ([]pool.Report, error) { return r.pools.List(ctx) }

// ReplaceWorkers stops every worker of this node's pools after its call in hand,
// so that later calls run the code that is on disk now. It returns at once.
func (r *Runner) ReplaceWorkers() { r.pools.Replace() }
