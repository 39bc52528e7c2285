package examples

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/belfry-cron/belfry/db"
)

// Shop is what it takes to get into a new example shop.
type Shop struct {
	CronToken     string
	AdminPassword string
}

// WriteShop creates the example shop in dir, unless one of its files is there.
func WriteShop(ctx context.Context, dir string) (Shop, error) {
	shop := Shop{CronToken: rand.Text(), AdminPassword: rand.Text()}
	var all []file
	for _, name := range []string{
		"belfry.yaml", "README.md", "shop.sql", "jobs.jsonl", "outage.jsonl", "erp.sh", "feed-product.sh", "feed-publish.sh",
	} {
		data, err := files.ReadFile("shop/" + name)
		if err != nil {
			return Shop{}, err
		}
		all = append(all, file{name, data, 0o666})
	}
	env := fmt.Appendf(nil, "CRON_TOKEN=%s\nAPI_TOKEN=%s\nBELFRY_ADMIN_PASSWORD=%s\n",
		shop.CronToken, rand.Text(), shop.AdminPassword)
	// To SQLite an empty file is an empty database.
	all = append(all, file{".env", env, 0o600}, file{"shop.db", nil, 0o666})
	if err := create(dir, all); err != nil {
		return Shop{}, err
	}
	if err := stock(ctx, filepath.Join(dir, "shop.db")); err != nil {
		return Shop{}, errors.Join(fmt.Errorf("fill the shop's database: %w", err), remove(dir, all))
	}
	return shop, nil
}

func stock(ctx context.Context, path string) error {
	script, err := files.ReadFile("shop/shop.sql")
	if err != nil {
		return err
	}
	pool, err := db.Address{Engine: db.SQLite, Path: path}.Pool()
	if err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, string(script))
	return errors.Join(err, pool.Close())
}
