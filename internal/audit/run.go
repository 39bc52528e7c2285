package audit

import (
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/task"
)

// RunDetail is the detail of a task.run entry.
//
// Deprecated: Use RunDetails.
func RunDetail(request task.Request) string { return RunDetails(request).String() }

// Record adds an entry whose detail is prose.
//
// Deprecated: Use Add or Note.
func (l *Log) Record(ctx context.Context, who, action, target, detail string) error {
	_, err := l.db.InsertAuditEntry(ctx, db.InsertAuditEntryParams{
		Who: fit(who, maxWho), Action: fit(action, maxAction), Target: fit(target, maxTarget),
		Detail: fit(detail, maxDetail), CreatedAt: l.db.Now(),
	})
	return err
}
