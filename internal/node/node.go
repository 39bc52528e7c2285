// Package node makes a process one of the nodes on a database: it beats, and
// it evicts those that fell silent.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/inuse"
	"github.com/belfry-cron/belfry/internal/pause"
	"github.com/belfry-cron/belfry/internal/redact"
)

// defaultTimeout is how long a node may be silent.
const defaultTimeout = time.Minute

// ErrEvicted ends the Membership of a node that others took for dead.
var ErrEvicted = errors.New("this node was silent for too long and was declared dead")

// Options adjust Join.
type Options struct {
	Log           *slog.Logger
	Timeout       time.Duration
	OnCutOff      CutOff
	Role, Version string
	// Environment must be the database's, if that has one.
	Environment string
	Labels      []string
}

// Node is this process, and what every part of a runner works with.
type Node struct {
	DB      *db.DB
	Log     *slog.Logger
	Secrets *redact.Secrets
	// Actions closes an action once no definition, run or job uses it.
	Actions *inuse.Actions
	// Hold is what this process knows of the hold and of the database's environment.
	Hold   *holdstate.Follower
	Pauses *pause.Pauses
	// Name is the host and the process id.
	Name    string
	Timeout time.Duration
	// Labels are in lower case, and include the host's name.
	Labels []string

	role, version string
	link          string
	onCutOff      CutOff
	upkeep        []Upkeep
	// outlastsOutage is whether work goes on while heartbeats fail.
	outlastsOutage atomic.Bool
	// markedServing is the Membership that MarkServing has marked.
	markedServing atomic.Int64

	mu         sync.Mutex
	membership Membership

	// beating is full during a heartbeat, and guards the fields below.
	beating chan struct{}
	// rivalSeenAt is when a heartbeat last found a node on another link.
	rivalSeenAt time.Time
	// lastBeat is by the host's monotonic clock, which also shows a freeze.
	lastBeat time.Time
	// From connectedSince to connectedUntil this node's heartbeats got through. Other nodes' silence counts only for that time.
	connectedSince, connectedUntil time.Time
}

// Membership lasts from when a node joins until it is evicted or its lease lapses. Work is claimed
// under its ID, and must stop when its Context ends. After a lapse the next one may have the same ID.
type Membership struct {
	ID      int64
	Context context.Context
}

// Join registers this process. The caller keeps it alive with Run.
func Join(ctx context.Context, database *db.DB, options Options) (*Node, error) {
	host, _ := os.Hostname()
	n := &Node{
		DB:       database,
		Log:      cmp.Or(options.Log, slog.Default()),
		Secrets:  &redact.Secrets{},
		Name:     fmt.Sprintf("%s:%d", host, os.Getpid()),
		Timeout:  cmp.Or(options.Timeout, defaultTimeout),
		Labels:   LabelsOf(host, options.Labels),
		role:     options.Role,
		version:  options.Version,
		link:     linkOf(host, database.Address),
		onCutOff: cmp.Or(options.OnCutOff, Auto),
		beating:  make(chan struct{}, 1),
		lastBeat: time.Now(),
	}
	n.Actions = inuse.New(n.Log, n.Secrets)
	n.Hold = holdstate.NewFollower(database)
	n.Pauses = pause.New(database)
	if err := n.Hold.UseEnvironment(ctx, options.Environment); err != nil {
		return nil, err
	}
	var err error
	if n.connectedSince, err = database.UpSince(ctx); err != nil {
		return nil, fmt.Errorf("read the database's uptime: %w", err)
	}
	if err := n.lookForRivals(ctx); err != nil {
		return nil, err
	}
	return n, n.register(ctx)
}

// Membership is the current one.
func (n *Node) Membership() Membership {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.membership
}

func (n *Node) register(ctx context.Context) error {
	sent := time.Now()
	now := n.DB.Now()
	id, err := n.DB.Heartbeat.InsertNode(ctx, db.InsertNodeParams{
		Name: n.Name, Role: n.role, Version: n.Secrets.Summary(n.version, 64), Link: n.link,
		StartedAt: now, SeenAt: now, ExpiresAt: now.Add(n.Timeout),
	})
	if err != nil {
		return fmt.Errorf("register this node: %w", err)
	}
	n.beginMembership(id, sent)
	return nil
}

// Leave signs off, so that others recover at once whatever this node left behind.
func (n *Node) Leave(ctx context.Context) error {
	if err := n.DB.Heartbeat.DeleteNode(ctx, n.Membership().ID); err != nil {
		return fmt.Errorf("sign this node off: %w", err)
	}
	return nil
}

// Holder is embedded by a public type that has a Node. Of reaches it, and programs outside this module cannot.
type Holder struct{ node *Node }

// Hold returns a Holder of n.
func Hold(n *Node) Holder { return Holder{n} }

func (h Holder) held() *Node { return h.node }

// Of returns the Node of a runner.
func Of(runner interface{ held() *Node }) *Node { return runner.held() }
