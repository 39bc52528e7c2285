// Package usage adds up the processor time and the memory that a run's commands use.
package usage

import (
	"context"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// Meter collects what the commands under one context use. They may run at once.
type Meter struct {
	mu       sync.Mutex
	commands int
	cpu      time.Duration
	peak     int64
}

type meterKey struct{}

// With returns a context whose commands are added to m.
func With(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Total returns the commands' user and system time, and the largest resident size of any one
// of their processes. Each is nil if it is not known.
func (m *Meter) Total() (cpuSeconds *float64, peakBytes *int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.commands > 0 {
		cpuSeconds = new(m.cpu.Seconds())
	}
	if m.peak > 0 {
		peakBytes = new(m.peak)
	}
	return cpuSeconds, peakBytes
}

// Watch follows a process, if ctx has a meter. Call ended once, with the state that waiting for it gave.
func Watch(ctx context.Context, processID int) (ended func(*os.ProcessState)) {
	m, metered := ctx.Value(meterKey{}).(*Meter)
	if !metered {
		return func(*os.ProcessState) {}
	}
	stopSampling := samplePeak(processID)
	return func(state *os.ProcessState) {
		peak := stopSampling()
		if state == nil {
			return
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.commands++
		m.cpu += state.UserTime() + state.SystemTime()
		m.peak = max(m.peak, peak, reportedPeak(state))
	}
}

// reportedPeak is the kernel's figure in bytes, or 0 if it may be Belfry's own: on Linux
// a child shares its parent's memory until its exec, and keeps that peak as its least.
func reportedPeak(state *os.ProcessState) int64 {
	child, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	if runtime.GOOS == "darwin" {
		return int64(child.Maxrss) //nolint:unconvert // it has 32 bits on some systems
	}
	var own syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &own); err != nil || child.Maxrss <= own.Maxrss+counterDriftKiB {
		return 0
	}
	return int64(child.Maxrss) << 10 //nolint:unconvert // it has 32 bits on some systems
}

// counterDriftKiB allows for Linux counting resident pages only roughly, so that two readings of one peak differ.
const counterDriftKiB = 4 << 10
