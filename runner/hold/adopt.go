package hold

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/naming"
)

// ErrEnvironment says that the database belongs to another environment than runner.Options names.
var ErrEnvironment = holdstate.ErrEnvironment

// Adopt gives the database at an address to an environment, under a hold that
// does not expire, and returns the environment that it had. It is for a restored backup.
func Adopt(ctx context.Context, address, environment, who string) (former string, err error) {
	if err := naming.Check(environment); err != nil {
		return "", fmt.Errorf("the environment: %w", err)
	}
	database, err := db.Open(ctx, address, db.Options{})
	if err != nil {
		return "", err
	}
	defer database.Close()
	if _, err := database.Migrate(ctx); err != nil {
		return "", err
	}
	_, err = holdstate.Change(ctx, database, func(s *holdstate.State, now time.Time) {
		former = s.Environment
		s.Environment = environment
		s.Hold(now, nil, fmt.Sprintf("%.*s", maxWho, who), "the database was adopted for "+environment)
	})
	if err != nil {
		return "", fmt.Errorf("adopt %s: %w", database.Address, err)
	}
	return former, nil
}
