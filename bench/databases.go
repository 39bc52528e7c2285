package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/belfry-cron/belfry/db"
)

// An engine creates empty databases. Each lasts until its drop is called.
type engine struct {
	name   string
	create func(context.Context, settings) (address string, drop func() error, err error)
}

var (
	sqlite   = engine{"sqlite", onSQLite}
	mariaDB  = engine{"mariadb", onMariaDB}
	postgres = engine{"postgres", onPostgres}
)

// reusing is an engine that hands out the same database each time.
func reusing(address string) engine {
	return engine{create: func(context.Context, settings) (string, func() error, error) {
		return address, func() error { return nil }, nil
	}}
}

func onSQLite(_ context.Context, s settings) (string, func() error, error) {
	dir, err := os.MkdirTemp(s.dir, "sqlite")
	return "sqlite:" + filepath.Join(dir, "bench.db"), func() error { return os.RemoveAll(dir) }, err
}

func onMariaDB(ctx context.Context, s settings) (string, func() error, error) {
	server, err := url.Parse(s.mysql)
	if err != nil || server.Host == "" {
		return "", nil, errors.New("-mysql needs an address such as mysql://root@127.0.0.1:3306/")
	}
	anyDatabase := *server
	anyDatabase.Path = "information_schema"
	admin, err := openPool(anyDatabase.String())
	if err != nil {
		return "", nil, err
	}
	return createDatabase(ctx, server, admin)
}

func openPool(address string) (*sql.DB, error) {
	parsed, err := db.ParseAddress(address)
	if err != nil {
		return nil, err
	}
	return parsed.Pool()
}

func onPostgres(ctx context.Context, s settings) (string, func() error, error) {
	server, err := url.Parse(s.postgres)
	if err != nil || server.Host == "" {
		return "", nil, errors.New("-postgres needs an address such as postgres://postgres@127.0.0.1:5432/")
	}
	admin, err := sql.Open("pgx", s.postgres)
	if err != nil {
		return "", nil, err
	}
	return createDatabase(ctx, server, admin)
}

func createDatabase(ctx context.Context, server *url.URL, admin *sql.DB) (string, func() error, error) {
	name := "bench_" + strings.ToLower(rand.Text())
	if _, err := admin.ExecContext(ctx, "CREATE DATABASE "+name); err != nil {
		return "", nil, errors.Join(err, admin.Close())
	}
	address := *server
	address.Path = name
	return address.String(), func() error {
		_, err := admin.Exec("DROP DATABASE " + name)
		return errors.Join(err, admin.Close())
	}, nil
}
