package db

import "context"

// InsertAuditNames makes audit entries findable by these names.
func (q *Queries) InsertAuditNames(ctx context.Context, rows []BelfryAuditName) error {
	return insertAll(ctx, q, "belfry_audit_names (entry_id, record_id, queue, name)", rows, func(v *values, r BelfryAuditName) {
		v.int(r.EntryID, r.RecordID)
		v.blob(r.Queue)
		v.blob(r.Name)
	})
}
