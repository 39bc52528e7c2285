package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	memoryBudgetMiB = 40
	idleTime        = 15 * time.Second
)

// idleMemory is the most that a node has resident while it waits for work, after its first run.
func idleMemory(ctx context.Context, s settings, e engine) (float64, error) {
	return withProcess(ctx, s, e, func(p process) (float64, error) {
		if _, err := fetch(ctx, http.DefaultClient, http.MethodGet, p.url+"/cron/nothing", ""); err != nil {
			return 0, err
		}
		var most float64
		for end := time.Now().Add(idleTime); time.Now().Before(end); time.Sleep(time.Second) {
			resident, err := p.residentMiB()
			if err != nil {
				return 0, err
			}
			most = max(most, resident)
		}
		fmt.Fprintf(s.out, "  %-28s %10.2f MiB\n", "resident_"+e.name, most)
		return most / memoryBudgetMiB, nil
	})
}
