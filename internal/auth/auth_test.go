package auth_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

const password = "correct horse"

func newUsers(database *db.DB) *auth.Users {
	users := auth.New(database)
	users.HashCost = bcrypt.MinCost
	return users
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErr(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func signIn(t *testing.T, users *auth.Users, name, password string) (string, auth.User) {
	t.Helper()
	token, err := users.SignIn(t.Context(), name, password)
	must(t, err)
	user, err := users.SignedIn(t.Context(), token)
	must(t, err)
	return token, user
}

func TestSignInNeedsTheWholePassword(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		users := newUsers(database)
		long := strings.Repeat("ž", 100)
		must(t, users.Add(t.Context(), "Účty", long, auth.Operator))

		if _, user := signIn(t, users, " ÚČTY ", long); user.Name != "účty" || user.Role != auth.Operator {
			t.Errorf("signed in as %+v", user)
		}
		for _, try := range [][2]string{{"účty", long + "x"}, {"účty", ""}, {"ucty", long}, {"\xff\x00", long}} {
			_, err := users.SignIn(t.Context(), try[0], try[1])
			wantErr(t, try[0], err, auth.ErrWrongPassword)
		}
	})
}

func TestBadAccountsAreRefused(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		users := newUsers(database)
		ctx := t.Context()
		must(t, users.Add(ctx, "ops", password, auth.Viewer))

		wantErr(t, "taken name", users.Add(ctx, "OPS", password, auth.Viewer), auth.ErrExists)
		wantErr(t, "space in name", users.Add(ctx, "night shift", password, auth.Viewer), auth.ErrInvalidName)
		wantErr(t, "no name", users.Add(ctx, "", password, auth.Viewer), auth.ErrInvalidName)
		wantErr(t, "role", users.Add(ctx, "new", password, "root"), auth.ErrInvalidRole)
		wantErr(t, "short password", users.Add(ctx, "new", "short", auth.Viewer), auth.ErrShortPassword)
		wantErr(t, "short new password", users.SetPassword(ctx, "ops", ""), auth.ErrShortPassword)
		wantErr(t, "password of nobody", users.SetPassword(ctx, "new", password), auth.ErrNotFound)
		wantErr(t, "removing nobody", users.Remove(ctx, "new"), auth.ErrNotFound)
	})
}

func TestWhatEndsSessions(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		users := newUsers(database)
		ctx := t.Context()
		must(t, users.Add(ctx, "bystander", password, auth.Viewer))
		bystander, _ := signIn(t, users, "bystander", password)

		for name, end := range map[string]func(auth.User) error{
			"signout":  func(u auth.User) error { return users.SignOut(ctx, u.ID) },
			"password": func(u auth.User) error { return users.SetPassword(ctx, u.Name, "another one") },
			"removal":  func(u auth.User) error { return users.Remove(ctx, u.Name) },
		} {
			must(t, users.Add(ctx, name, password, auth.Viewer))
			laptop, user := signIn(t, users, name, password)
			phone, _ := signIn(t, users, name, password)
			must(t, end(user))
			for _, token := range []string{laptop, phone} {
				_, err := users.SignedIn(ctx, token)
				wantErr(t, name, err, auth.ErrNoSession)
			}
		}

		_, err := users.SignedIn(ctx, bystander)
		must(t, err)
		signIn(t, users, "password", "another one")
	})
}

func TestSessionsExpireAndAreCleanedAway(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		clock := dbtest.NewClock()
		ctx := t.Context()
		database, err := db.Open(ctx, address, db.Options{Clock: clock.Now})
		must(t, err)
		t.Cleanup(func() { must(t, database.Close()) })
		_, err = database.Migrate(ctx)
		must(t, err)
		users := newUsers(database)
		must(t, users.Add(ctx, "ops", password, auth.Viewer))
		token, _ := signIn(t, users, "ops", password)

		clock.Advance(auth.SessionLifetime - time.Minute)
		_, err = users.SignedIn(ctx, token)
		must(t, err)
		clock.Advance(2 * time.Minute)
		_, err = users.SignedIn(ctx, token)
		wantErr(t, "after its lifetime", err, auth.ErrNoSession)

		signIn(t, users, "ops", password)
		if left, err := database.DeleteExpiredSessions(ctx, database.Now()); err != nil || left != 0 {
			t.Errorf("%d expired sessions were left behind (%v)", left, err)
		}
	})
}

func TestOneAdminSurvivesSimultaneousRemovals(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		users := newUsers(database)
		names := []string{"a", "b", "c", "d"}
		for _, name := range names {
			must(t, users.Add(t.Context(), name, password, auth.Admin))
		}

		errs := make([]error, len(names))
		var wg sync.WaitGroup
		for i, name := range names {
			wg.Go(func() { errs[i] = users.Remove(t.Context(), name) })
		}
		wg.Wait()

		wantErr(t, "the last removal", errors.Join(errs...), auth.ErrLastAdmin)
		if left, err := users.List(t.Context()); err != nil || len(left) != 1 {
			t.Errorf("users left: %+v, %v; want one", left, err)
		}
	})
}

func TestNodesStartingTogetherAgreeOnAdminAndKey(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		var (
			printed [4]string
			keys    [4][]byte
			errs    [8]error
			wg      sync.WaitGroup
		)
		for i := range printed {
			wg.Go(func() {
				printed[i], errs[i] = newUsers(database).EnsureAdmin(t.Context(), "")
				keys[i], errs[4+i] = newUsers(database).CookieKey(t.Context())
			})
		}
		wg.Wait()
		must(t, errors.Join(errs[:]...))

		// Joined, they are the password only if exactly one node printed it.
		users := newUsers(database)
		only := strings.Join(printed[:], "")
		_, err := users.EnsureAdmin(t.Context(), "a later start")
		must(t, err)
		if _, user := signIn(t, users, "admin", only); user.Role != auth.Admin {
			t.Errorf("role = %s", user.Role)
		}
		for _, key := range keys {
			if len(key) != 64 || !bytes.Equal(key, keys[0]) {
				t.Errorf("keys differ: %x", keys)
			}
		}
	})
}
