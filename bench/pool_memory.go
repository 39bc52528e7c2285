package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	poolCalls    = 1_000_000
	jobsARequest = 1000
)

// poolWorker prints a line for each call, so that output is kept too.
const poolWorker = `<?php
echo json_encode(['ready' => 1]), "\n";
while (($line = fgets(STDIN)) !== false) {
    $call = json_decode($line);
    echo "job $call->job_id\n", json_encode(['answer' => $call->call]), "\n";
}
`

// peakMemory is the most that was seen resident, in MiB.
type peakMemory struct{ belfry, workers float64 }

// poolMemory is how much Belfry or its workers, whichever is worse, grow from the first tenth of the calls to the last.
func poolMemory(ctx context.Context, s settings) (float64, error) {
	return withProcess(ctx, s, mariaDB, func(p process) (float64, error) {
		if err := os.WriteFile(filepath.Join(p.dir, "worker.php"), []byte(poolWorker), 0o600); err != nil {
			return 0, err
		}
		var peaks [10]peakMemory
		tenth := s.size(poolCalls / len(peaks))
		for i := range peaks {
			if err := p.enqueuePooled(ctx, tenth); err != nil {
				return 0, err
			}
			done := (i + 1) * tenth
			if err := p.watchUntil(ctx, done, &peaks[i]); err != nil {
				return 0, err
			}
			fmt.Fprintf(s.out, "  %9d calls %8.1f MiB Belfry %8.1f MiB workers\n", done, peaks[i].belfry, peaks[i].workers)
		}
		first := peaks[0]
		last := peaks[len(peaks)-1]
		return max(last.belfry/first.belfry, last.workers/first.workers), nil
	})
}

func (p process) enqueuePooled(ctx context.Context, jobs int) error {
	const job = `{"type":"pooled","payload":` + sampleBody + `}`
	for ; jobs > 0; jobs -= jobsARequest {
		body := "[" + strings.Repeat(job+",", min(jobs, jobsARequest)-1) + job + "]"
		if _, err := fetch(ctx, http.DefaultClient, http.MethodPost, p.url+"/api/v1/jobs", body); err != nil {
			return err
		}
	}
	return nil
}

// watchUntil raises peak until so many jobs have completed.
func (p process) watchUntil(ctx context.Context, completed int, peak *peakMemory) error {
	for {
		metrics, err := fetch(ctx, http.DefaultClient, http.MethodGet, p.url+"/metrics", "")
		if err != nil {
			return err
		}
		resident, err := p.residentMiB()
		if err != nil {
			return err
		}
		peak.belfry = max(peak.belfry, resident)
		peak.workers = max(peak.workers, metricValue(metrics, `belfry_pool_memory_bytes{pool="php"}`)/(1<<20))
		if metricValue(metrics, `belfry_pool_down{pool="php"}`) > 0 {
			return errors.New("the pool is down; it needs php")
		}
		if metricValue(metrics, `belfry_jobs{status="completed",type="pooled"}`) >= float64(completed) {
			return nil
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// metricValue is 0 for a series that is not there yet.
func metricValue(metrics, series string) float64 {
	_, rest, _ := strings.Cut(metrics, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
