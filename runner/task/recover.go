package task

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// recover ends the runs that nobody is running: those of dead nodes, and this
// node's own whose start or end could not be confirmed during an outage.
func (s *Set) recover(ctx context.Context) error {
	err := s.recordLateEnds(ctx)
	rows, listErr := s.node.DB.ListRunningWithNodes(ctx)
	if listErr != nil {
		return fmt.Errorf("list running runs: %w", listErr)
	}
	for _, r := range rows {
		run := runOf(r.BelfryRun)
		switch {
		case !r.LiveNode.Valid:
			run.Message = fmt.Sprintf("node %s died or fell silent during the run", run.Node)
		case r.BelfryRun.NodeID == s.node.Membership().ID && !s.willRecordEnd(run):
			run.Message = "the database lost track of the run, and its outcome is not known"
		default:
			continue
		}
		run.Status = Failed
		run.Code = codeInterrupted
		run.EndedAt = new(s.node.DB.Now())
		stored, endErr := s.recordEnd(ctx, run)
		if endErr != nil {
			err = errors.Join(err, fmt.Errorf("end run %d: %w", run.ID, endErr))
		} else if stored.Code == codeInterrupted {
			s.node.Log.Error("run interrupted", "task", run.Task, "run_id", run.ID, "node", run.Node)
		}
	}
	return err
}

func (s *Set) recordLateEnds(ctx context.Context) error {
	s.mu.Lock()
	late := slices.Collect(maps.Values(s.unrecorded))
	s.mu.Unlock()
	for _, run := range late {
		_, err := s.recordEnd(ctx, run)
		// An outcome that the database refuses is given up, and the run then ends as interrupted.
		if !db.IsUnavailable(err) && ctx.Err() == nil {
			s.mu.Lock()
			delete(s.unrecorded, run.ID)
			s.mu.Unlock()
		}
		if err != nil {
			return fmt.Errorf("record the end of run %d: %w", run.ID, err)
		}
	}
	return nil
}

// willRecordEnd reports whether this process is going to record the run's end.
func (s *Set) willRecordEnd(run Run) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, late := s.unrecorded[run.ID]
	e := s.active[run.Task]
	// An execution learns the id only after the row is there.
	return late || e != nil && e.runID <= run.ID
}
