package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// exchange records every finished attempt and claims up to free new jobs, in
// one transaction. The claim rows are the truth, so it is safe to repeat after
// a commit that went unheard. It also notes when a job will next be due.
func (c *crew) exchange(ctx context.Context, life node.Life, free int) ([]*attempt, error) {
	wanted, err := c.dueTypes(ctx, free)
	if err != nil {
		return nil, err
	}
	for id := range wanted {
		c.touched[id] = true
	}
	if len(c.touched) == 0 {
		return nil, nil
	}
	var claimed []*attempt
	err = c.write(ctx, c.touched, func(tx *db.Tx, shelves map[int64]*shelf) (err error) {
		claims := map[int64]*claim{}
		for id, s := range shelves {
			if claims[id], err = c.handIn(ctx, s); err != nil {
				return err
			}
			claims[id].row.NodeID = life.ID
		}
		// What an evicted node claimed would be taken from it at once.
		alive, err := tx.CountNode(ctx, life.ID)
		if claimed = nil; err == nil && alive > 0 {
			claimed, err = c.pickUp(ctx, shelves, wanted, claims, free)
		}
		for id, s := range shelves {
			if err == nil {
				err = s.saveClaim(ctx, claims[id])
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("record and claim jobs: %w", err)
	}
	clear(c.touched)
	clear(c.finished)
	return claimed, nil
}

// dueTypes looks, without locking, for this node's types that may have a job to start.
func (c *crew) dueTypes(ctx context.Context, free int) (map[int64]*Type, error) {
	c.nextDue = maxDue
	if free == 0 {
		return nil, nil
	}
	rows, err := c.node.DB.ListJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	due, defined, now := map[int64]*Type{}, c.defined(), c.node.DB.Now()
	if c.forOwn {
		defined = c.ownTypes()
	}
	for _, row := range rows {
		t := defined[row.Name]
		if t == nil {
			continue
		}
		if row.ServedAt == nil || now.Sub(*row.ServedAt) > servedInterval {
			if err := c.node.DB.SetJobTypeServed(ctx, db.SetJobTypeServedParams{ID: row.ID, ServedAt: &now}); err != nil {
				return nil, fmt.Errorf("announce job type %s: %w", row.Name, err)
			}
		}
		switch {
		case c.touched[row.ID]:
			// What is handed in may make room, or let a successor start.
			due[row.ID] = t
		case row.Pending == 0 || room(row, t, free) == 0:
		case row.NextDue <= now.UnixMicro():
			due[row.ID] = t
		default:
			c.nextDue = min(c.nextDue, row.NextDue)
		}
	}
	return due, nil
}

// room is how many jobs of a type may start.
func room(row db.BelfryJobType, t *Type, free int) int {
	switch {
	case row.Paused:
		return 0
	case t.Concurrency > 0:
		return min(free, max(t.Concurrency-int(row.Processing), 0))
	}
	return free
}

// handIn settles the crew's finished attempts of one type and returns what is left of its claim.
func (c *crew) handIn(ctx context.Context, s *shelf) (*claim, error) {
	claims, err := s.claims(ctx)
	if err != nil {
		return nil, err
	}
	ours := claims[c.name]
	if ours == nil {
		return &claim{row: db.BelfryJobClaim{TypeID: s.row.ID, Crew: c.name, NodeName: c.node.Name}}, nil
	}
	var kept []entry
	for _, e := range ours.entries {
		if a := c.finished[e.ticket]; a != nil {
			err = s.settle(ctx, e, c.node.Name, a.verdict)
		} else if c.running[e.ticket] != nil {
			kept = append(kept, e)
		} else {
			// It was claimed by a commit that went unheard, and never started.
			err = s.settle(ctx, e, c.node.Name, verdict{void: true, endedAt: s.Now})
		}
		if err != nil {
			return nil, err
		}
	}
	ours.entries = kept
	return ours, s.flush(ctx)
}

// pickUp claims the first due jobs across the wanted types.
func (c *crew) pickUp(ctx context.Context, shelves map[int64]*shelf, wanted map[int64]*Type, claims map[int64]*claim, free int) ([]*attempt, error) {
	heads := map[int64]head{}
	var first []db.QueuedJob
	for id, t := range wanted {
		s := shelves[id]
		if limit := room(s.row, t, free); limit > 0 {
			h, err := headOf(ctx, s.Queries, id, s.Now.UnixMicro(), limit)
			if err != nil {
				return nil, err
			}
			heads[id], first = h, append(first, h.due...)
		}
	}
	slices.SortFunc(first, inStartOrder)
	first = first[:min(len(first), free)]
	share := map[int64]int{}
	for _, job := range first {
		share[job.TypeID]++
	}
	taken := map[int64][]*attempt{}
	for id, h := range heads {
		s := shelves[id]
		var err error
		if taken[id], err = s.take(ctx, h.due[:share[id]], claims[id], wanted[id]); err != nil {
			return nil, err
		}
		if h.whole && share[id] == len(h.due) {
			s.row.NextDue, c.nextDue = h.later, min(c.nextDue, h.later)
		}
	}
	claimed := make([]*attempt, len(first))
	for i, job := range first {
		claimed[i], taken[job.TypeID] = taken[job.TypeID][0], taken[job.TypeID][1:]
	}
	return claimed, nil
}
