package db_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestAHeartbeatDoesNotQueueBehindAFloodOfWrites(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		const writers, beats = 2000, 10
		ctx, cancel := context.WithCancel(t.Context())
		var flood sync.WaitGroup
		defer flood.Wait()
		defer cancel()

		// Every writer keeps its connection until it is let go.
		letGo := make(chan struct{})
		var arrived, passed atomic.Int64
		for range writers {
			flood.Go(func() {
				arrived.Add(1)
				// Most are cancelled in the end.
				_ = database.Tx(ctx, func(*db.Tx) error {
					select {
					case <-letGo:
						passed.Add(1)
					case <-ctx.Done():
					}
					return nil
				})
			})
		}
		dbtest.Eventually(t, "the writers to arrive", func() bool { return arrived.Load() == writers })
		flood.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				select {
				case letGo <- struct{}{}:
				case <-ctx.Done():
				}
			}
		})

		for range beats {
			beat := db.BeatNodeParams{SeenAt: database.Now(), ExpiresAt: database.Now()}
			if _, err := database.Heartbeat.BeatNode(ctx, beat); err != nil {
				t.Fatal(err)
			}
			if n := passed.Load(); n > writers/4 {
				t.Fatalf("%d transactions went before %d heartbeats", n, beats)
			}
		}
	})
}
