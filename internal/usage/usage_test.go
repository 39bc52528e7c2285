package usage_test

import (
	"bytes"
	"os/exec"
	"runtime"
	"testing"

	"github.com/belfry-cron/belfry/internal/usage"
)

const mib = 1 << 20

// measure runs the scripts in turn under one meter.
func measure(t *testing.T, scripts ...string) (cpuSeconds *float64, peakBytes *int64) {
	t.Helper()
	var meter usage.Meter
	for _, script := range scripts {
		cmd := exec.Command("/bin/sh", "-c", script)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := usage.Watch(usage.With(t.Context(), &meter), cmd.Process.Pid)
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
		ended(cmd.ProcessState)
	}
	return meter.Total()
}

func TestNoCommandGivesNoFigures(t *testing.T) {
	if cpu, peak := measure(t); cpu != nil || peak != nil {
		t.Errorf("got %v and %v, want neither", cpu, peak)
	}
}

func TestThePeakIsTheLargestProcessInBytes(t *testing.T) {
	const fill = "dd if=/dev/zero of=/dev/null bs=134217728 count=1"
	cpu, peak := measure(t, fill, fill+"; true", "true")
	if peak == nil || cpu == nil {
		t.Fatalf("got %v and %v, want both", cpu, peak)
	}
	if *peak < 120*mib || *peak > 160*mib || *cpu <= 0 {
		t.Errorf("used %d MiB and %v s, want about 128 MiB and some time", *peak/mib, *cpu)
	}
}

func TestASmallCommandIsNotGivenItsParentsSize(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 64*mib)
	_, peak := measure(t, "true", "sleep 1")
	runtime.KeepAlive(ballast)
	if peak == nil {
		t.Fatal("a command of a second has no peak")
	}
	if *peak > 16*mib {
		t.Errorf("sleep used %d MiB", *peak/mib)
	}
}
