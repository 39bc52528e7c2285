package main

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
)

func triggerVsFlock(ctx context.Context, s settings) (float64, error) {
	return withProcess(ctx, s, sqlite, func(p process) (float64, error) {
		// Cron's curl connects afresh each time.
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		trigger := func(ctx context.Context) error {
			body, err := fetch(ctx, client, http.MethodGet, p.url+"/cron/nothing", "")
			if err == nil && (!strings.Contains(body, `"status":"ok"`) || !strings.Contains(body, `"run_id"`)) {
				err = fmt.Errorf("the trigger answered %s", body)
			}
			return err
		}
		flock := func(ctx context.Context) error {
			return exec.CommandContext(ctx, "flock", filepath.Join(p.dir, "lock"), "sh", "-c", "true").Run()
		}
		return s.compare(ctx, "ms", repeating("trigger", s.size(1000), trigger), repeating("flock", s.size(1000), flock))
	})
}
