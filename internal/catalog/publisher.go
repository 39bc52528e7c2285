package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/node"
)

// Publisher stores one node's tasks. It replaces stored settings only when it starts or is
// given new definitions, so that nodes with different files do not keep undoing each other.
type Publisher struct {
	node   *node.Node
	origin string
	list   func() []Task

	mu sync.Mutex
	// published has the settings of each task as this node last stored them. It is nil before that.
	published map[string]string
	// announced is this node's row as it was last written.
	announced db.SaveNodeTasksParams
	serving   bool
}

// NewPublisher returns the Publisher of the tasks that list gives, by name. origin is where they come from.
func NewPublisher(n *node.Node, origin string, list func() []Task) *Publisher {
	p := &Publisher{node: n, origin: origin, list: list}
	n.AddUpkeep(node.Upkeep{Clean: func(ctx context.Context, _ *node.Cleaning) error {
		return n.DB.DeleteTasksOfGoneNodes(ctx)
	}})
	return p
}

// StartServing has the next Publish or Keep tell the other nodes that this one takes their triggers.
func (p *Publisher) StartServing() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serving = true
}

// StopServing tells the other nodes that this one takes no more triggers.
func (p *Publisher) StopServing(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serving = false
	id := p.announced.NodeID
	p.announced = db.SaveNodeTasksParams{}
	return p.node.DB.DeleteNodeTasks(ctx, id)
}

// Publish stores every task, and retires those that this origin no longer has.
func (p *Publisher) Publish(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.published = nil
	return p.keep(ctx)
}

// Keep is Publish for what has changed since, or is missing from the database.
func (p *Publisher) Keep(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.keep(ctx)
}

func (p *Publisher) keep(ctx context.Context) error {
	tasks := p.list()
	if err := p.announce(ctx, tasks); err != nil {
		return fmt.Errorf("store the list of this node's tasks: %w", err)
	}
	rows, err := p.node.DB.ListTaskOrigins(ctx)
	if err != nil {
		return fmt.Errorf("list the stored tasks: %w", err)
	}
	origins := map[string]string{}
	for _, row := range rows {
		origins[row.Task] = row.Origin
	}
	settings := map[string]string{}
	var changed []Task
	for _, t := range tasks {
		settings[t.Name] = t.encode()
		if origins[t.Name] == "" || settings[t.Name] != p.published[t.Name] {
			changed = append(changed, t)
		}
	}
	var dropped []string
	for name, origin := range origins {
		justDropped := p.published == nil || p.published[name] != ""
		if origin == p.origin && settings[name] == "" && justDropped {
			dropped = append(dropped, name)
		}
	}
	if err := p.store(ctx, changed); err != nil {
		return fmt.Errorf("store the settings of tasks: %w", err)
	}
	if err := p.drop(ctx, dropped); err != nil {
		return fmt.Errorf("retire the tasks that were removed: %w", err)
	}
	p.published = settings
	return nil
}

func (p *Publisher) announce(ctx context.Context, tasks []Task) error {
	var defines, runs []string
	for _, t := range tasks {
		defines = append(defines, t.Name)
		if p.node.MayRun(t.RunsOn) {
			runs = append(runs, t.Name)
		}
	}
	row := db.SaveNodeTasksParams{
		NodeID: p.node.Membership().ID, Origin: p.origin, Labels: strings.Join(p.node.Labels, " "),
		Defines: strings.Join(defines, " "), Runs: strings.Join(runs, " "),
	}
	if !p.serving || row == p.announced {
		return nil
	}
	if err := p.node.DB.SaveNodeTasks(ctx, row); err != nil {
		return err
	}
	p.announced = row
	return nil
}

// store writes the settings that differ. The last node that can run a task becomes its origin.
func (p *Publisher) store(ctx context.Context, tasks []Task) error {
	names := make([]string, len(tasks))
	for i, t := range tasks {
		names[i] = t.Name
	}
	stored, err := Read(ctx, p.node.DB.Queries, names...)
	if err != nil {
		return err
	}
	var rows []db.SaveTaskSettingsParams
	var moved []string
	// A node of the same origin may have retired these, and taken them out of their chains.
	returning := chain.Graph{}
	for _, t := range tasks {
		old, found := stored[t.Name]
		row := db.SaveTaskSettingsParams{Task: t.Name, Origin: old.Origin, Settings: t.encode()}
		if !found && len(t.After) > 0 {
			returning[t.Name] = t.After
		}
		if !found || p.node.MayRun(t.RunsOn) {
			row.Origin = p.origin
		}
		switch {
		case !found || old.encode() != row.Settings:
			rows = append(rows, row)
		case old.Origin != row.Origin:
			moved = append(moved, t.Name)
		}
	}
	if len(rows)+len(moved) == 0 {
		return nil
	}
	if err := chain.Register(ctx, p.node.DB, returning); err != nil {
		return err
	}
	return p.node.DB.Tx(ctx, func(tx *db.Tx) error {
		for _, row := range rows {
			if err := tx.SaveTaskSettings(ctx, row); err != nil {
				return err
			}
		}
		return tx.SetTaskOrigin(ctx, db.SetTaskOriginParams{Origin: p.origin, Tasks: moved})
	})
}

// drop leaves each task to a serving node of another origin that has it, or else retires it.
func (p *Publisher) drop(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	servers, err := Servers(ctx, p.node.DB.Queries, p.node.DB.Now())
	if err != nil {
		return err
	}
	// One of this origin may have just been killed. If it lives, it stores its tasks again.
	servers = slices.DeleteFunc(servers, func(s Server) bool { return s.Origin == p.origin })
	for _, name := range names {
		if other, ok := Defining(servers, name); ok {
			err = p.node.DB.SetTaskOrigin(ctx, db.SetTaskOriginParams{Origin: other.Origin, Tasks: []string{name}})
		} else {
			err = p.retire(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// retire also takes the task out of its chain, where dates would pile up for it.
func (p *Publisher) retire(ctx context.Context, name string) error {
	return p.node.DB.Tx(ctx, func(tx *db.Tx) error {
		row, err := tx.LockAndGetTask(ctx, name)
		if err != nil {
			return err
		}
		// A rename that waits for a run has yet to carry the dates over.
		if _, err := tx.DeleteTaskSettings(ctx, name); err != nil || row.RenamedTo != "" {
			return err
		}
		return chain.Unlink(ctx, tx, name)
	})
}
