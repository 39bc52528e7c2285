package lock_test

import (
	"database/sql"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/source"
)

var feeds = lock.Request{Name: "feeds", Holder: "the import button"}

func acquire(t *testing.T, k *lock.Keeper, req lock.Request) *lock.Lock {
	t.Helper()
	l, err := k.Acquire(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Release(t.Context()) })
	return l
}

func refused(t *testing.T, k *lock.Keeper, req lock.Request) lock.Row {
	t.Helper()
	_, err := k.Acquire(t.Context(), req)
	held, ok := errors.AsType[*lock.HeldError](err)
	if !ok {
		t.Fatalf("got %v, want to hear that the lock is held", err)
	}
	return held.Row
}

// dropConnection kills the connection that has a GET_LOCK name.
func dropConnection(t *testing.T, n *runnertest.Node, name string) {
	t.Helper()
	pool := dbtest.Pool(t, n.Address)
	var id sql.NullString
	holder := func() bool {
		n.Must(pool.QueryRow("SELECT IS_USED_LOCK(CONCAT(DATABASE(), '.', ?))", name).Scan(&id))
		return id.Valid
	}
	if !holder() {
		t.Fatalf("nobody has <database>.%s", name)
	}
	n.Exec("KILL " + id.String)
	dbtest.Eventually(t, "the server frees the lock", func() bool { return !holder() })
}

func TestLiveLockOutlastsItsRowsExpiry(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, a *runnertest.Node) {
		b := runnertest.Open(t, a.Address)
		l := acquire(t, a.Locks, feeds)
		b.Clock.Advance(time.Hour)

		if row := refused(t, b.Locks, lock.Request{Name: "FEEDS"}); row.Holder != feeds.Holder || !row.Live {
			t.Errorf("held by %+v", row)
		}
		if err := b.Locks.ReleaseStale(t.Context(), "feeds"); !errors.Is(err, lock.ErrLive) {
			t.Errorf("releasing by hand: %v", err)
		}
		if held, err := b.Locks.IsHeld(t.Context(), "feeds"); !held || err != nil {
			t.Errorf("IsHeld: %v, %v", held, err)
		}
		a.Must(l.Release(t.Context()))
		if held, err := b.Locks.IsHeld(t.Context(), "feeds"); held || err != nil {
			t.Errorf("IsHeld after the release: %v, %v", held, err)
		}
		acquire(t, b.Locks, feeds)
	})
}

func TestRowWithNoLiveHolderIsHonouredUntilItExpiresOrIsReleased(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		for _, name := range []string{"expires", "released"} {
			n.Must(n.Node().DB.InsertLock(t.Context(), db.InsertLockParams{
				Name: name, Token: "crashed", NodeID: 99,
				AcquiredAt: n.Clock.Now(), ExpiresAt: n.Clock.Now().Add(5 * time.Minute),
			}))
			refused(t, n.Locks, lock.Request{Name: name})
		}
		if rows, err := n.Locks.List(t.Context()); err != nil || rows[0].Live {
			t.Errorf("listed as %+v, %v", rows, err)
		}

		n.Must(n.Locks.ReleaseStale(t.Context(), "released"))
		acquire(t, n.Locks, lock.Request{Name: "released"})
		n.Clock.Advance(5 * time.Minute)
		acquire(t, n.Locks, lock.Request{Name: "expires"})
	})
}

func TestLiveLayerHoldsWithoutTheTable(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, a *runnertest.Node) {
		b := runnertest.Open(t, a.Address)
		a.Exec("DROP TABLE belfry_locks")

		l := acquire(t, a.Locks, feeds)

		refused(t, b.Locks, feeds)
		a.Must(l.Refresh(t.Context()))
	})
}

func TestHolderTakesTheLockAgainWhileTheRowIsItsOwn(t *testing.T) {
	a := runnertest.Open(t, dbtest.MySQL(t))
	b := runnertest.Open(t, a.Address)
	l := acquire(t, a.Locks, feeds)

	dropConnection(t, a, "feeds")
	refused(t, b.Locks, feeds)
	a.Must(l.Refresh(t.Context()))
	b.Clock.Advance(time.Hour)
	refused(t, b.Locks, feeds)

	dbtest.Eventually(t, "the other node takes over", func() bool {
		dropConnection(t, a, "feeds")
		taken, err := b.Locks.Acquire(t.Context(), feeds)
		if err == nil {
			t.Cleanup(func() { _ = taken.Release(t.Context()) })
		}
		return err == nil
	})
	if err := l.Refresh(t.Context()); !errors.Is(err, lock.ErrLost) || l.Context().Err() == nil {
		t.Errorf("the first holder hears %v", err)
	}
}

func TestLongNamesWorkAndDatabasesDoNotBlockEachOther(t *testing.T) {
	a := runnertest.Open(t, dbtest.MySQL(t))
	elsewhere := runnertest.Open(t, dbtest.MySQL(t))
	b := runnertest.Open(t, a.Address)
	a.Exec("DROP TABLE belfry_locks")
	for _, name := range []string{"short", strings.Repeat("long.", 30) + "1", strings.Repeat("long.", 30) + "2"} {
		req := lock.Request{Name: name}
		acquire(t, a.Locks, req)
		acquire(t, elsewhere.Locks, req)
		refused(t, b.Locks, req)
	}
}

func TestAppLockExcludesTheApplication(t *testing.T) {
	address := dbtest.MySQL(t)
	n := runnertest.Open(t, dbtest.SQLite(t))
	shop, err := source.Open("shop", address)
	n.Must(err)
	defer func() { n.Must(shop.Close()) }()
	app, err := dbtest.Pool(t, address).Conn(t.Context())
	n.Must(err)
	defer func() { n.Must(app.Close()) }()
	name := address[strings.LastIndex(address, "/")+1:] + ".Feeds"
	appCalls := func(call string) (got bool) {
		n.Must(app.QueryRowContext(t.Context(), "SELECT "+call, name).Scan(&got))
		return got
	}
	req := lock.Request{Name: "feeds", App: &lock.AppLock{Source: shop, Name: name}}

	appCalls("GET_LOCK(?, 0)")
	if row := refused(t, n.Locks, req); row.Holder != "the application" {
		t.Errorf("held by %q", row.Holder)
	}
	appCalls("RELEASE_LOCK(?)")
	l := acquire(t, n.Locks, req)
	if appCalls("GET_LOCK(?, 0)") {
		t.Error("the application got the lock during the run")
	}
	n.Must(l.Release(t.Context()))
	if !appCalls("GET_LOCK(?, 0)") {
		t.Error("the application did not get the lock after the run")
	}
}

func TestNodeWhoseClockIsAheadTakesOverNothing(t *testing.T) {
	address := dbtest.MySQL(t)
	join := func(skew time.Duration) *node.Node {
		database := dbtest.Open(t, address, db.Options{HostClock: func() time.Time { return time.Now().Add(skew) }})
		n, err := node.Join(t.Context(), database, node.Options{Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	right := join(0)
	ahead := join(3 * time.Minute)
	now := right.DB.Now()
	row := db.InsertLockParams{
		Name: "feeds", NodeID: right.Membership().ID, AcquiredAt: now, ExpiresAt: now.Add(2 * time.Minute),
	}
	locks := lock.New(ahead)
	ctx := t.Context()
	if err := errors.Join(right.DB.InsertLock(ctx, row), ahead.Evict(ctx), ahead.Recover(ctx)); err != nil {
		t.Fatal(err)
	}

	refused(t, locks, feeds)
}
