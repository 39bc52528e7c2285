package runner_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
)

func TestOnlyAServingNodeRingsWhenItIsLost(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		serving := runnertest.Open(t, n.Address)
		runnertest.Open(t, n.Address)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- serving.Serve(ctx) }()
		dbtest.Eventually(t, "the node to serve", func() bool {
			rows, err := n.Node().DB.ListNodes(t.Context())
			n.Must(err)
			return slices.ContainsFunc(rows, func(row db.BelfryNode) bool { return row.Serving })
		})
		stop()
		n.Must(<-stopped)

		n.After(2 * time.Minute)
		n.After(time.Second)

		list, err := n.Bell.List(t.Context(), 0, 0, 10)
		n.Must(err)
		if len(list) != 1 || list[0].Kind != "CRON_NODE_LOST" || !strings.HasSuffix(list[0].Text, "after 2m0s of silence.") {
			t.Errorf("the bell has %+v, want one lost node", list)
		}
	})
}
