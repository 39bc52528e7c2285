package event

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// The pages that notifications lead to. An id or a name follows each prefix.
// Readers go by these to leave out a link to something that has been removed.
const (
	TaskPrefix = "/tasks/"
	RunPrefix  = "/runs/"
	JobPrefix  = "/jobs/"
	ItemPrefix = "/parked/"
	// ItemsPrefix is followed by the notification's own id.
	ItemsPrefix = "/parked?notification="
)

func pathTo(prefix string, id int64) string { return prefix + strconv.FormatInt(id, 10) }

func idBehind(prefix, path string) (int64, bool) {
	rest, found := strings.CutPrefix(path, prefix)
	id, err := strconv.ParseInt(rest, 10, 64)
	return id, found && err == nil
}

// DeadLinks returns those of paths whose run, job or parked items are gone.
func DeadLinks(ctx context.Context, q *db.Queries, paths []string) (map[string]bool, error) {
	dead := map[string]bool{}
	for _, page := range []struct {
		prefix   string
		existing func(ctx context.Context, ids []int64) ([]int64, error)
	}{
		{RunPrefix, q.ListRunIDsAmong},
		{JobPrefix, q.ListJobIDsAmong},
		{ItemPrefix, q.ListFailureIDsAmong},
		{ItemsPrefix, q.ListNotificationsWithItemsAmong},
	} {
		var ids []int64
		for _, path := range paths {
			if id, ok := idBehind(page.prefix, path); ok {
				ids = append(ids, id)
			}
		}
		if len(ids) == 0 {
			continue
		}
		existing, err := page.existing(ctx, ids)
		if err != nil {
			return nil, fmt.Errorf("check links to %s: %w", page.prefix, err)
		}
		for _, id := range ids {
			if !slices.Contains(existing, id) {
				dead[pathTo(page.prefix, id)] = true
			}
		}
	}
	return dead, nil
}
