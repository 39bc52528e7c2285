package process

import (
	"context"
	"os"
	"sync"
	"syscall"
	"time"
)

// starting is held for reading from a script's start until the watchdog lists it.
// Without it, a script that ends at once could be taken for an orphan.
var starting sync.RWMutex

// ReapOrphans collects, each second until ctx ends, the ended children that
// this package did not start. Process 1 inherits every orphan, and must do so.
// It suits only a program that starts no process in another way.
func ReapOrphans(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			reapOrphans()
		case <-ctx.Done():
			return
		}
	}
}

func reapOrphans() {
	self := os.Getpid()
	for _, p := range listProcesses() {
		if p.zombie && p.parent == self {
			reapIfOrphan(p.id)
		}
	}
}

func reapIfOrphan(id int) {
	starting.Lock()
	defer starting.Unlock()
	if !theWatchdog.watches(group(id)) {
		_, _ = syscall.Wait4(id, nil, syscall.WNOHANG, nil)
	}
}
