package auth_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestNamesInAnyScriptSignInHoweverTheyAreTyped(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		users := newUsers(database)
		for _, tc := range []struct{ added, typed, stored string }{
			{"प्रिया", "प्रिया", "प्रिया"},
			{"สมศักดิ์", "สมศักดิ์", "สมศักดิ์"},
			{"முருகன்", "முருகன்", "முருகன்"},
			{"\u095bोया", "ज\u093cोया", "ज\u093cोया"},
			{"Nova\u0301k", "NOVÁK", "novák"},
			{"علی\u200cرضا", "علیرضا", "علیرضا"},
			{"ශ්\u200dරී", "ශ්\u200dරී", "ශ්රී"},
			// A name that the first release took keeps its letters, although NFC has another for this one.
			{"\ufa19田", "\ufa19田", "\ufa19田"},
		} {
			if err := users.Add(t.Context(), tc.added, "long enough", auth.Viewer); err != nil {
				t.Fatal(err)
			}
			if _, user := signIn(t, users, tc.typed, "long enough"); user.Name != tc.stored {
				t.Errorf("%+q is stored as %+q, want %+q", tc.added, user.Name, tc.stored)
			}
			if err := users.Add(t.Context(), tc.typed, "long enough", auth.Viewer); !errors.Is(err, auth.ErrExists) {
				t.Errorf("adding %+q beside %+q: %v", tc.typed, tc.added, err)
			}
		}
	})
}

func TestNoUserIsNamedLikeAProgram(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		users := newUsers(database)
		for why, names := range map[string][]string{
			"stands for a program": {
				"api", " API ", "api\ufe0f", "a\u200dpi", "cli", "request", "Cron", "schedule", "192.0.2.1",
			},
			"use up to 64 letters": {
				"cli:root", "token:shop", "user:api", "::1", "\u0301a", "\u200d", strings.Repeat("कि", 33),
			},
		} {
			for _, name := range names {
				err := users.Add(t.Context(), name, "long enough", auth.Viewer)
				if !errors.Is(err, auth.ErrInvalidName) || !strings.Contains(err.Error(), why) {
					t.Errorf("adding %+q: %v, want %q", name, err, why)
				}
			}
		}
		for _, name := range []string{"api.team", "apia", "1.2.3"} {
			if err := users.Add(t.Context(), name, "long enough", auth.Viewer); err != nil || auth.AuditName(name) != name {
				t.Errorf("adding %q: %v; it is audited as %q", name, err, auth.AuditName(name))
			}
		}
	})
}
