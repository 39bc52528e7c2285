package admission

import (
	"context"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

const (
	// outageMargin lets an outage reach back before the last answer, since nodes report in any order.
	outageMargin = 5 * time.Second
	// endedOutageKept is how long failures wait for a node that has their job type.
	endedOutageKept = 7 * 24 * time.Hour
)

// End records what a call says about the service. If it failed, Remember follows.
func (s *Locked) End(ctx context.Context, call Call, r Report) error {
	if r.Hold > 0 {
		s.HeldUntil = max(s.HeldUntil, s.now+r.Hold.Microseconds())
	}
	switch {
	case r.Answered:
		return s.noteAnswer(ctx, call)
	case r.Failed:
		return s.noteFailure(ctx, call, r)
	}
	return nil
}

func (s *Locked) noteAnswer(ctx context.Context, call Call) error {
	if s.DownSince != 0 {
		// A slow call from before the outage does not end it.
		if call.Number <= s.OutdatedCall {
			return nil
		}
		if err := s.recover(ctx); err != nil {
			return err
		}
	}
	s.Failures = 0
	s.LastError = ""
	s.AnsweredAt = s.now
	s.OutdatedCall = max(s.OutdatedCall, call.Number)
	return nil
}

// noteFailure counts only calls that started after the last one that was answered. Calls
// that time out end long after their neighbours, and would otherwise seem to come in a row.
func (s *Locked) noteFailure(ctx context.Context, call Call, r Report) error {
	if call.Number <= s.OutdatedCall {
		return nil
	}
	s.LastError = r.Error
	if s.DownSince != 0 || call.Retry {
		return nil
	}
	s.Failures++
	if s.BreakAfter == 0 || s.Failures < s.BreakAfter {
		return nil
	}
	s.DownSince = s.now
	s.OutdatedCall = s.Starts
	s.NextProbe = s.now + s.Probe
	s.ProbeTriedAt = 0
	return event.Write(ctx, s.tx, event.ServiceDown{Service: s.Name, Failures: s.Failures, Error: r.Error})
}

// Remember notes that a call's work has failed, so that it is due at once when the outage ends.
// It reports whether that has happened already, while the call was in flight.
func (s *Locked) Remember(ctx context.Context, call Call, r Report) (outageOver bool, err error) {
	if !r.Failed || s.BreakAfter == 0 {
		return false, nil
	}
	outageOver = call.Number <= s.RecoveredCall && !s.IsDown()
	err = s.tx.SaveServiceFailure(ctx, db.SaveServiceFailureParams{
		Kind: string(call.Kind), Owner: call.Owner, ID: call.ID, Service: s.Name,
		TriedAt: s.now, MayProbe: r.mayProbe, OutageOver: outageOver,
	})
	if err != nil || !outageOver {
		return false, err
	}
	return true, s.makeTasksWorkDue(ctx)
}

// recover ends an outage. Its items and runs are due here and now. Its jobs need
// their type's lock, so workers make them due when they see RecoveredCall change.
func (s *Locked) recover(ctx context.Context) error {
	recovered := event.ServiceRecovered{Service: s.Name, DownFor: durationOf(s.now - s.DownSince)}
	s.DownSince = 0
	s.ReopenedAt = s.now
	s.OutdatedCall = s.Starts
	s.RecoveredCall = s.Starts
	if err := s.tx.EndOutageOfFailures(ctx, db.EndOutageOfFailuresParams{Service: s.Name, TriedAt: s.outageBegan()}); err != nil {
		return err
	}
	if err := s.makeTasksWorkDue(ctx); err != nil {
		return err
	}
	return event.Write(ctx, s.tx, recovered)
}

func (s *Service) outageBegan() int64 { return s.AnsweredAt - outageMargin.Microseconds() }

func (s *Locked) makeTasksWorkDue(ctx context.Context) error {
	if err := s.tx.MakeItemsOfOutageDue(ctx, db.MakeItemsOfOutageDueParams{Service: s.Name, Now: &s.tx.Now}); err != nil {
		return err
	}
	if err := s.tx.MakeRunsOfOutageDue(ctx, db.MakeRunsOfOutageDueParams{Service: s.Name, Now: &s.tx.Now}); err != nil {
		return err
	}
	return s.tx.DeleteTaskFailuresOfOutage(ctx, s.Name)
}

// Clean removes the failures that can be part of no outage, and the calls of runs that have ended.
func (s *Service) Clean(ctx context.Context, q *db.Queries) error {
	for _, old := range []db.DeleteOldServiceFailuresParams{
		{Service: s.Name, TriedAt: s.outageBegan()},
		{Service: s.Name, TriedAt: s.ReopenedAt - endedOutageKept.Microseconds(), OutageOver: true},
	} {
		if err := q.DeleteOldServiceFailures(ctx, old); err != nil {
			return err
		}
	}
	return q.DeleteServiceCallsOfEndedRuns(ctx, s.Name)
}
