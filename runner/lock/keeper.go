// Package lock keeps named locks that hold across every node.
//
// A lock has two layers. The live one, GET_LOCK on MySQL and a file lock on
// SQLite, dies with its process. A row shows who has it, and holds by itself
// where the live one is lost or cannot be had.
package lock

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/worktime"
)

const (
	defaultTTL = 300 * time.Second
	maxName    = 191
	// answerTimeout is how long the database gets before it counts as overloaded.
	answerTimeout = 20 * time.Second
	waitInterval  = 200 * time.Millisecond
)

var (
	// ErrBroken says that neither layer can be used on this database.
	ErrBroken = errors.New("neither layer of the lock works")
	// ErrLost ends the context of a lock that another holder has taken over.
	ErrLost = errors.New("the lock was lost")
)

// HeldError says who has the lock that was asked for.
type HeldError struct{ Row }

func (e *HeldError) Error() string {
	text := fmt.Sprintf("the lock %s is held by %s", e.Name, cmp.Or(e.Holder, "another process"))
	if e.Node != "" {
		text += " on " + e.Node
	}
	return text
}

// Request asks for a lock.
type Request struct {
	// Name is compared without regard to letter case.
	Name string
	// Holder tells others who has the lock, such as "the import button".
	Holder string
	// Task is the task on whose behalf it is held, if any.
	Task string
	// TTL is how long the row outlives a holder that stopped renewing it: unless set, 300s or a longer NodeTimeout.
	TTL time.Duration
	// App is taken as well, if set.
	App *AppLock
	// AllowBroken returns a lock that holds only in this process instead of ErrBroken.
	AllowBroken bool
}

// Keeper hands out locks.
type Keeper struct {
	node *node.Node
	// renewal is full while a row is renewed. Renewals share the heartbeat's connection, so it waits for one, not for all.
	renewal chan struct{}

	mu sync.Mutex
	// held also has the locks that are still being taken.
	held map[string]*Lock
}

// New makes a node's Keeper.
//
// Deprecated: It is wiring, not API. Use Runner.Locks.
func New(n *node.Node) *Keeper {
	k := &Keeper{node: n, renewal: make(chan struct{}, 1), held: map[string]*Lock{}}
	n.AddUpkeep(node.Upkeep{Recover: k.recover})
	return k
}

// Acquire takes a lock without waiting, or returns a *HeldError. The lock
// renews itself until Release, whatever becomes of ctx.
func (k *Keeper) Acquire(ctx context.Context, req Request) (*Lock, error) {
	if err := CheckName(req.Name); err != nil {
		return nil, err
	}
	ctx, cancel := worktime.WithTimeout(ctx, answerTimeout)
	defer cancel()
	membership, err := k.node.LiveMembership(ctx)
	if err != nil {
		return nil, err
	}
	now := k.node.DB.Now()
	l := &Lock{keeper: k, app: req.App, ttl: cmp.Or(req.TTL, max(defaultTTL, k.node.Timeout)), tried: make(chan struct{})}
	l.row = db.BelfryLock{
		Name: strings.ToLower(req.Name), Token: rand.Text(), NodeID: membership.ID, NodeName: k.node.Name,
		Holder: k.node.Secrets.Summary(req.Holder, 500), Task: req.Task, AcquiredAt: now, ExpiresAt: now.Add(l.ttl),
	}
	for other := k.reserve(l); other != nil; other = k.reserve(l) {
		// The other request's answer is ours too, so a flood of triggers takes no connections.
		<-other.tried
		if other.refusal == nil {
			return nil, &HeldError{rowOf(other.row, true)}
		}
		if _, held := errors.AsType[*HeldError](other.refusal); held || db.IsUnavailable(other.refusal) {
			return nil, other.refusal
		}
	}
	defer close(l.tried)
	worktime.Restart(ctx)
	err = l.take(ctx)
	if err == nil && !req.AllowBroken {
		err = l.broken
	}
	if err != nil {
		l.refusal = err
		// A row that stays behind is cleared by the upkeep.
		_ = l.releaseLayers(ctx)
		return nil, err
	}
	l.startRenewing(membership.Context)
	if err := l.takeApp(ctx); err != nil {
		l.refusal = err
		_ = l.Release(ctx)
		return nil, err
	}
	return l, nil
}

// CheckName says why a name cannot be a lock's.
func CheckName(name string) error {
	if n := utf8.RuneCountInString(name); n == 0 || n > maxName || strings.TrimSpace(name) != name {
		return fmt.Errorf("a lock's name has 1 to %d characters and no space around it: %q", maxName, name)
	}
	return nil
}

// Await is Acquire that waits for its turn until ctx ends.
func (k *Keeper) Await(ctx context.Context, req Request) (*Lock, error) {
	for {
		l, err := k.Acquire(ctx, req)
		if _, held := errors.AsType[*HeldError](err); !held {
			return l, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(waitInterval):
		}
	}
}

// reserve returns the lock of that name that this process has or is taking, if there is one.
func (k *Keeper) reserve(l *Lock) (other *Lock) {
	k.mu.Lock()
	defer k.mu.Unlock()
	other = k.held[l.row.Name]
	if other == nil {
		k.held[l.row.Name] = l
	}
	return other
}

func (k *Keeper) unreserve(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.held, name)
}

func (k *Keeper) holds(row db.BelfryLock) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	l := k.held[row.Name]
	return l != nil && l.row.Token == row.Token
}
