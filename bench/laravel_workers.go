package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// A laravelRunner is what works a Laravel application's jobs.
type laravelRunner interface {
	prepare(context.Context, laravelApp) error
	commands(context.Context, laravelApp) []*exec.Cmd
	// countDone is a cheap query for the number of jobs that are done.
	countDone() string
}

// laravelWorkers are processes of queue:work.
type laravelWorkers struct{}

func (laravelWorkers) prepare(context.Context, laravelApp) error { return nil }

func (laravelWorkers) commands(ctx context.Context, a laravelApp) (commands []*exec.Cmd) {
	for range laravelLoad.workers {
		commands = append(commands, a.command(ctx, "php", "artisan", "queue:work", "--quiet"))
	}
	return commands
}

// countDone does not wait for the last jobs to leave the queue, which favours Laravel a little.
func (laravelWorkers) countDone() string { return "SELECT COALESCE(MAX(id), 0) FROM shop_rows" }

// belfryPool is `belfry serve` as docs/laravel.md sets it up. Its time includes moving the jobs out of the inbox.
type belfryPool struct{}

const poolConfig = `
listen: 127.0.0.1:0
workers: %d
pools:
  app: {command: php artisan belfry:work}
jobs:
  laravel.default: {pool: app}
`

func (belfryPool) prepare(ctx context.Context, a laravelApp) error {
	config := fmt.Appendf(nil, poolConfig, laravelLoad.workers)
	if err := os.WriteFile(filepath.Join(a.folder, "belfry.yaml"), config, 0o600); err != nil {
		return err
	}
	_, err := outputOf(a.belfry(ctx, "migrate"))
	return err
}

func (belfryPool) commands(ctx context.Context, a laravelApp) []*exec.Cmd {
	return []*exec.Cmd{a.belfry(ctx, "serve")}
}

func (belfryPool) countDone() string {
	return "SELECT COALESCE(SUM(completed + failed), 0) FROM belfry_job_types"
}

func (a laravelApp) belfry(ctx context.Context, subcommand string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, a.binary, subcommand, "--config", filepath.Join(a.folder, "belfry.yaml"))
	cmd.Env = append(os.Environ(), "BELFRY_DATABASE="+a.address)
	return cmd
}

// A processGroup runs servers until it is stopped. If one ends before that, so does ctx.
type processGroup struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running *errgroup.Group
}

func newProcessGroup(ctx context.Context) processGroup {
	ctx, cancel := context.WithCancel(ctx)
	running, ctx := errgroup.WithContext(ctx)
	return processGroup{ctx, cancel, running}
}

// start takes a command that was made with the group's ctx.
func (g processGroup) start(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	g.running.Go(func() error {
		output, err := cmd.CombinedOutput()
		if g.ctx.Err() != nil {
			return nil
		}
		return errors.Join(err, fmt.Errorf("%s ended early:\n%s", cmd, output[max(len(output)-2000, 0):]))
	})
}

func (g processGroup) stop() error {
	g.cancel()
	return g.running.Wait()
}

// startRedis starts a private server on loopback. It keeps nothing on disk.
func startRedis(ctx context.Context, s settings) (port string, stop func() error, err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address := free.Addr().String()
	port = strings.TrimPrefix(address, "127.0.0.1:")
	if err := free.Close(); err != nil {
		return "", nil, err
	}

	server := newProcessGroup(ctx)
	flags := []string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", s.dir}
	server.start(exec.CommandContext(server.ctx, "redis-server", flags...))
	for server.ctx.Err() == nil {
		if conn, err := net.Dial("tcp", address); err == nil {
			return port, server.stop, conn.Close()
		}
		time.Sleep(20 * time.Millisecond)
	}
	return "", nil, errors.Join(server.stop(), ctx.Err())
}
