// Embed is a web application with Belfry inside it: a scheduled task, a job
// that one of its own routes enqueues, and the dashboard at /belfry.
//
//	ADMIN_PASSWORD=choose-one go run ./examples/embed
//	curl -X POST http://127.0.0.1:8080/orders/7/receipt
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/web"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	database := flag.String("database", "sqlite:belfry.db", "sqlite:PATH or mysql://user:password@host:3306/name")
	flag.Parse()
	if err := run(*listen, *database, os.Getenv("ADMIN_PASSWORD")); err != nil {
		log.Fatal(err)
	}
}

func run(listen, database, password string) (err error) {
	if password == "" {
		return errors.New("set ADMIN_PASSWORD, with which the user admin signs in")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	r, err := runner.Open(ctx, runner.Options{Database: database})
	if err != nil {
		return err
	}
	// Close lets live runs and jobs finish.
	defer func() { err = errors.Join(err, r.Close()) }()
	if err := define(ctx, r); err != nil {
		return err
	}

	baseURL := "http://" + listener.Addr().String() + "/belfry"
	dashboard, err := web.New(ctx, r, web.Options{BaseURL: baseURL, AdminPassword: password})
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/belfry/", dashboard)
	mux.Handle("POST /orders/{order}/receipt", requestReceipt(r.Jobs))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	fmt.Printf("The dashboard is at %s/\n", baseURL)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.Serve(ctx) })
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		return server.Shutdown(grace)
	})
	return group.Wait()
}

func define(ctx context.Context, r *runner.Runner) error {
	everyMinute, err := schedule.Parse("every 1m")
	if err != nil {
		return err
	}
	return errors.Join(
		r.Jobs.Define(ctx, job.Type{Name: "receipt.send", Unique: true, Action: action.Func(sendReceipt)}),
		r.Tasks.Define(ctx, task.Task{Name: "sales.report", Action: action.Func(reportSales)}),
		r.Schedules.Define(ctx, schedule.Schedule{Kind: schedule.Task, Name: "sales.report", Spec: everyMinute}),
	)
}

type receipt struct {
	Order int `json:"order"`
}

func requestReceipt(jobs *job.Queue) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		order, err := strconv.Atoi(req.PathValue("order"))
		if err != nil {
			http.Error(w, "an order is a number", http.StatusBadRequest)
			return
		}
		payload, _ := json.Marshal(receipt{Order: order}) // an int always encodes
		ids, err := jobs.Enqueue(req.Context(), job.Request{Type: "receipt.send", Payload: payload})
		if err != nil {
			log.Print(err)
			http.Error(w, "try again later", http.StatusServiceUnavailable)
			return
		}
		w.WriteHeader(http.StatusAccepted)
		fmt.Fprintln(w, "job", ids[0])
	}
}

// What an action writes to in.Output is shown in the dashboard.
func sendReceipt(_ context.Context, in action.Input) error {
	var r receipt
	if err := json.Unmarshal(in.Payload, &r); err != nil {
		return action.Permanent(err)
	}
	_, err := fmt.Fprintln(in.Output, "the receipt of order", r.Order, "would be sent here")
	return err
}

func reportSales(_ context.Context, in action.Input) error {
	_, err := fmt.Fprintln(in.Output, "the sales of", in.Date, "would be added up here")
	return err
}
