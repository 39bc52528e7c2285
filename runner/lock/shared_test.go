package lock_test

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/source"
)

func databaseName(address string) string { return address[strings.LastIndex(address, "/")+1:] }

// holderOf returns the id of the connection that has a GET_LOCK name, or 0.
func holderOf(t *testing.T, pool *sql.DB, name string) int64 {
	t.Helper()
	var id sql.NullInt64
	if err := pool.QueryRowContext(t.Context(), "SELECT IS_USED_LOCK(?)", name).Scan(&id); err != nil {
		t.Fatal(err)
	}
	return id.Int64
}

func openShop(t *testing.T, address string) *source.Source {
	t.Helper()
	shop, err := source.Open("shop", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = shop.Close() })
	return shop
}

func TestLocksShareAConnectionAndEndOneByOne(t *testing.T) {
	n := runnertest.Open(t, dbtest.MySQL(t))
	server := dbtest.Pool(t, n.Address)
	shop := openShop(t, n.Address)
	prefix := databaseName(n.Address) + "."
	var locks []*lock.Lock
	holders := map[int64]bool{}
	for i := range 20 {
		name := fmt.Sprint("lock", i)
		app := &lock.AppLock{Source: shop, Name: prefix + "app" + name}
		locks = append(locks, acquire(t, n.Locks, lock.Request{Name: name, App: app}))
		holders[holderOf(t, server, prefix+name)] = true
		holders[holderOf(t, server, prefix+"app"+name)] = true
	}
	if len(holders) != 2 || holders[0] {
		t.Errorf("the locks are on the connections %v, want one for Belfry's and one for the application's", holders)
	}

	// None of this may touch the other locks.
	refused(t, n.Locks, lock.Request{Name: "twin", App: &lock.AppLock{Source: shop, Name: prefix + "applock1"}})
	if _, err := db.AppPoolOf(shop).TryLock(t.Context(), strings.Repeat("too long ", 30), time.Minute); err == nil {
		t.Error("the server took a name of 270 characters")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := n.Locks.Acquire(ended, lock.Request{Name: "late"}); err == nil {
		t.Error("a cancelled request got its lock")
	}
	n.Must(locks[0].Release(ended))

	for name, want := range map[string]bool{
		"lock0": false, "applock0": false, "twin": false, "late": false, "lock1": true, "applock1": true, "applock19": true,
	} {
		if held := holderOf(t, server, prefix+name) != 0; held != want {
			t.Errorf("%s is held: %v", name, held)
		}
	}
}

func TestEveryLockIsTakenAgainWhenTheirConnectionDrops(t *testing.T) {
	n := runnertest.Open(t, dbtest.MySQL(t))
	server := dbtest.Pool(t, n.Address)
	locks := map[string]*lock.Lock{}
	for _, name := range []string{"a", "b"} {
		locks[name] = acquire(t, n.Locks, lock.Request{Name: name})
	}

	dropConnection(t, n, "a")
	locks["c"] = acquire(t, n.Locks, lock.Request{Name: "c"})

	for name, l := range locks {
		n.Must(l.Refresh(t.Context()))
		if holderOf(t, server, databaseName(n.Address)+"."+name) == 0 {
			t.Errorf("%s is not held", name)
		}
	}
}

func TestLocksFollowAFailover(t *testing.T) {
	t.Parallel()
	oldAddress := dbtest.StartServer(t).NewDatabase()
	newAddress := dbtest.StartServer(t).NewDatabase()
	name := databaseName(newAddress)
	_, err := dbtest.Pool(t, oldAddress).Exec("CREATE DATABASE " + name)
	if err != nil {
		t.Fatal(err)
	}
	endpoint := dbtest.StartProxy(t, strings.TrimSuffix(oldAddress, databaseName(oldAddress))+name)
	oldServer := dbtest.Pool(t, oldAddress)
	promoted := dbtest.Pool(t, newAddress)
	shop := openShop(t, endpoint.Address())
	n := runnertest.Open(t, dbtest.SQLite(t))
	early := acquire(t, n.Locks, lock.Request{Name: "early", App: &lock.AppLock{Source: shop, Name: name + ".early"}})

	_, err = oldServer.Exec("SET GLOBAL read_only = 1")
	n.Must(err)
	n.Must(early.Refresh(t.Context()))
	if holderOf(t, oldServer, name+".early") == 0 {
		t.Error("the lock was given up while there was no new writer")
	}
	endpoint.Redirect(t, newAddress)
	acquire(t, n.Locks, lock.Request{Name: "late", App: &lock.AppLock{Source: shop, Name: name + ".late"}})
	n.Must(early.Refresh(t.Context()))

	for _, held := range []string{".early", ".late"} {
		if holderOf(t, promoted, name+held) == 0 {
			t.Errorf("%s is not held on the new writer", held)
		}
	}
}
