package turns_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/turns"
	"github.com/belfry-cron/belfry/internal/worktime"
)

func TestWaitersGoInOrderAndDoNotTimeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue turns.Queue
		var went []string
		join := func(ctx context.Context, name string, take func(context.Context) error) {
			go func() {
				ctx, cancel := worktime.WithTimeout(ctx, time.Second)
				defer cancel()
				if take(ctx) == nil {
					went = append(went, name)
					queue.Return()
				}
			}()
			synctest.Wait()
		}
		leaving, leave := context.WithCancel(t.Context())
		join(t.Context(), "first", queue.Take)
		join(leaving, "cancelled", queue.Take)
		join(t.Context(), "second", queue.Take)
		join(t.Context(), "urgent", queue.TakeNext)
		leave()
		time.Sleep(time.Hour)

		queue.Resize(1)
		synctest.Wait()

		if diff := cmp.Diff([]string{"urgent", "first", "second"}, went); diff != "" {
			t.Errorf("turns (-want +got):\n%s", diff)
		}
		if use := queue.Use(); use != (turns.Use{Size: 1}) {
			t.Errorf("left as %+v", use)
		}
	})
}
