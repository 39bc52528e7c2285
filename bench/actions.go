package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/belfry-cron/belfry/runner/action"
)

const sampleBody = `{"number":1}`

func commandJobs(ctx context.Context, s settings) (float64, error) {
	return load{4000, 20}.againstNoQueue(ctx, s, action.Command{Script: "true"}, func(ctx context.Context) error {
		cmd := exec.CommandContext(ctx, "/bin/sh", "-c", "true")
		cmd.Stdin = strings.NewReader(sampleBody)
		_, err := cmd.Output()
		return err
	})
}

func httpJobs(ctx context.Context, s settings) (float64, error) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: fewWorkers.workers}}
	return fewWorkers.againstNoQueue(ctx, s, action.HTTP{URL: server.URL}, func(ctx context.Context) error {
		_, err := fetch(ctx, client, http.MethodPost, server.URL, sampleBody)
		return err
	})
}

// againstNoQueue compares jobs that do a with a loop that does the same and keeps no record.
func (l load) againstNoQueue(ctx context.Context, s settings, a action.Action, bare func(context.Context) error) (float64, error) {
	loop := func(ctx context.Context, t trial) (float64, error) {
		took, err := t.time(func() error {
			var workers errgroup.Group
			workers.SetLimit(l.workers)
			for range t.size(l.jobs) {
				workers.Go(func() error { return bare(ctx) })
			}
			return workers.Wait()
		})
		return float64(t.size(l.jobs)) / took.Seconds(), err
	}
	return s.compare(ctx, "jobs/s", side{"belfry_mariadb", drain{mariaDB, belfryDoing(a), l}.rate}, side{"no_queue", loop})
}
