package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/reload"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/web"
)

// answerGrace is how long a stopping server waits for answers to go out.
const answerGrace = time.Second

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the scheduler, the workers, the dashboard, the trigger URL and the API",
		Long: "Run the scheduler, the workers, the dashboard, the trigger URL and the API.\n\n" +
			"SIGHUP or `belfry reload` reloads tasks, job types, schedules, sources, services and pools, " +
			"and replaces the pools' workers.\n" +
			"SIGTERM or Ctrl-C waits shutdown_timeout for live runs and jobs, then cancels them.",
		Args: needs(),
		RunE: configured(serve),
	}
}

func serve(ctx context.Context, c *config.Config, _ []string) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP) // never undone: a late SIGHUP must not cut the drain short

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; set another address with `listen` or BELFRY_LISTEN", err)
	}
	defer listener.Close()
	r, err := openScheduler(ctx, c, reload.Role, slog.LevelInfo)
	if err != nil {
		return err
	}
	server, err := newServer(ctx, c, r)
	if err != nil {
		return errors.Join(err, r.Close())
	}
	fmt.Printf("Belfry is listening on http://%s\n", browsable(listener.Addr()))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error { return r.Serve(ctx) })
	group.Go(func() error {
		err := reloader{started: c, runner: r}.serve(ctx, hangups)
		node.Of(r).Log.Info("stopping; live runs and jobs may finish within shutdown_timeout, and a second signal kills them")
		shutDown(server)
		return err
	})
	err = errors.Join(group.Wait(), r.Close())
	// Triggers that were waiting for their runs have an answer only now.
	shutDown(server)
	return errors.Join(err, server.Close())
}

func newServer(ctx context.Context, c *config.Config, r *runner.Runner) (*http.Server, error) {
	handler, err := web.New(ctx, r, web.Options{
		BaseURL: c.BaseURL, CronToken: c.CronToken, APIToken: c.APIToken, TrustedProxies: c.TrustedProxies,
		OIDC: (*web.OIDC)(c.OIDC), NoPasswords: c.NoPasswords, HideErrorsFromViewers: c.HideErrorsFromViewers,
	})
	if err != nil {
		return nil, err
	}
	for _, sentence := range advice.ForSecrets(advice.Secrets{AdminPassword: c.AdminPassword}) {
		node.Of(r).Log.Warn(sentence)
	}
	logAdvice(ctx, c, r)
	// Nothing after this can fail, so a generated password is never lost.
	if err := ensureAdmin(ctx, c, r); err != nil {
		return nil, err
	}
	// There is no WriteTimeout: a trigger is answered when its run ends.
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(node.Of(r).Log.Handler(), slog.LevelWarn),
	}, nil
}

func ensureAdmin(ctx context.Context, c *config.Config, r *runner.Runner) error {
	if c.NoPasswords {
		return nil
	}
	password, err := auth.New(node.Of(r).DB).EnsureAdmin(ctx, c.AdminPassword)
	if err != nil {
		return fmt.Errorf("create the user admin: %w", err)
	}
	if password != "" {
		fmt.Printf("Sign in as admin with the password %s\n", password)
		fmt.Println("It is shown only this once. `belfry user passwd admin` sets another.")
	}
	return nil
}

func apply(ctx context.Context, c *config.Config, r *runner.Runner) error {
	node.Of(r).Secrets.Add(c.Secrets...)
	// An action may move from a task to a job type, and one that an error leaves undefined must still be closed.
	release := node.Of(r).Actions.Retain(c.Actions()...)
	defer release()
	// Live work keeps the pools that it started with, and must not go on with the old code.
	r.ReplaceWorkers()
	if err := r.ReplaceAlerts(ctx, c.Alerts); err != nil {
		return err
	}
	if err := r.Services.Replace(ctx, c.Services); err != nil {
		return err
	}
	if err := r.Tasks.Replace(ctx, c.Tasks); err != nil {
		return err
	}
	if err := r.Jobs.Replace(ctx, c.Jobs); err != nil {
		return err
	}
	if err := r.Schedules.Replace(ctx, c.Schedules); err != nil {
		return err
	}
	return r.Publish(ctx)
}

// shutDown refuses new requests and gives those under way a moment. One that
// takes longer is left running.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), answerGrace)
	defer cancel()
	_ = server.Shutdown(ctx)
}

// browsable returns an address that a browser can open: localhost in place of 0.0.0.0 or [::].
func browsable(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("localhost:%d", tcp.Port)
	}
	return address.String()
}
