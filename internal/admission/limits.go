package admission

import (
	"math"
	"time"
)

const (
	// maxLateness is how late a start may be without costing the next ones their times.
	// No timer is exact, and a backlog would otherwise never reach the rate.
	maxLateness = 30 * time.Millisecond
	// idleAfter is the lateness at which nothing can have been waiting.
	idleAfter = time.Second
	// turnLength is how long one side may take every start while the other waits.
	turnLength = 250 * time.Millisecond
	// turnKeptFor is how long a free start is kept for the side that asked for it.
	turnKeptFor = time.Second
	// PollInterval is how often waiting work looks for the end of a call in another process.
	PollInterval = 50 * time.Millisecond
)

// Side is who starts a call. Workers refill their places in the transaction that
// frees them, so without taking turns a backlog of jobs would starve the runs.
type Side string

// The sides. Items are part of their run.
const (
	Jobs Side = "jobs"
	Runs Side = "runs"
)

// Room is how many calls a side may start now. A probe needs none: see MayProbe.
func (s *Service) Room(side Side) int {
	if !s.IsOpen() || s.yields(side) {
		return 0
	}
	return s.roomInLimits()
}

func (s *Service) roomInLimits() int {
	room := int64(math.MaxInt32)
	if s.Concurrency > 0 {
		room = s.Concurrency - s.Calls
	}
	if s.RateCount > 0 {
		credit := s.now - s.startDue() + s.Burst*s.interval()
		room = min(room, credit/s.interval())
	}
	return int(max(room, 0))
}

// interval is the time between two starts, rounded up.
func (s *Service) interval() int64 { return (s.RatePer + s.RateCount - 1) / s.RateCount }

// startDue is when the next start is due if there is no burst. Starts that were not used are not saved up.
func (s *Service) startDue() int64 {
	if s.now-s.NextStart >= idleAfter.Microseconds() {
		return s.now
	}
	return max(s.NextStart, s.now-maxLateness.Microseconds())
}

// RateWait is how long the rate allows no start.
func (s *Service) RateWait() time.Duration {
	if s.RateCount == 0 {
		return 0
	}
	return s.until(s.NextStart - (s.Burst-1)*s.interval())
}

// Wait is how long work that has no room should wait before it asks again.
func (s *Service) Wait() time.Duration {
	if wait := max(s.HeldFor(), s.RateWait()); wait > 0 {
		return wait
	}
	return PollInterval
}

func (s *Service) yields(side Side) bool { return s.LastSide == string(side) && s.YieldUntil > s.now }

// MayAskForTurn reports whether a side has no room because the other has had every start for a while.
func (s *Service) MayAskForTurn(side Side) bool {
	othersTurn := s.LastSide != string(side) && s.now-s.SideSince >= turnLength.Microseconds()
	return othersTurn && s.YieldUntil <= s.now && s.IsOpen() && s.roomInLimits() == 0
}

// AskForTurn keeps the next start for a side that is waiting, if MayAskForTurn.
func (s *Locked) AskForTurn(side Side) {
	if s.MayAskForTurn(side) {
		s.YieldUntil = s.now + (s.RateWait() + turnKeptFor).Microseconds()
	}
}

// Start counts a call for which there is room, or a probe.
func (s *Locked) Start(work Work) Call {
	if s.RateCount > 0 {
		s.NextStart = s.startDue() + s.interval()
	}
	if side := string(work.side()); s.LastSide != side {
		s.LastSide = side
		s.SideSince = s.now
		s.YieldUntil = 0
	}
	if s.IsDown() && !work.HasProbe {
		s.TakeProbe(work)
	}
	s.PeriodBegan, s.PeriodStarts, s.PreviousStarts = s.periods()
	s.PeriodStarts++
	s.Starts++
	s.Calls++
	return Call{
		Work: work, Service: s.Name, Number: s.Starts, Probe: s.IsDown(),
		downOn: s.DownOn, defaultHold: durationOf(s.Probe),
	}
}

// Period is the time over which RecentStarts counts.
func (s *Service) Period() time.Duration { return max(durationOf(s.RatePer), time.Minute) }

// periods returns when the present period began, and the starts in it and in the one before.
func (s *Service) periods() (began, starts, previous int64) {
	length := s.Period().Microseconds()
	switch age := s.now - s.PeriodBegan; {
	case age < length:
		return s.PeriodBegan, s.PeriodStarts, s.PreviousStarts
	case age < 2*length:
		return s.PeriodBegan + length, 0, s.PeriodStarts
	}
	return s.now, 0, 0
}

// RecentStarts estimates the starts of the last Period. It takes those of the previous period as evenly spread.
func (s *Service) RecentStarts() int {
	began, starts, previous := s.periods()
	share := 1 - float64(max(s.now-began, 0))/float64(s.Period().Microseconds())
	return int(starts) + int(math.Round(share*float64(previous)))
}
