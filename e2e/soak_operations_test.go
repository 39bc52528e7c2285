package e2e

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// downService returns once Belfry has seen the service go and come back.
func downService(w *workload, _ *slot, length time.Duration) {
	isDown := func() bool { return len(w.db.column("SELECT name FROM belfry_services WHERE down_since <> 0")) > 0 }
	var added time.Time
	w.erp.down.Store(true)
	w.await("the service to count as down", func() bool {
		// Only first attempts count.
		if time.Since(added) > time.Second {
			w.insertSyncs(3)
			added = time.Now()
		}
		return isDown()
	})
	time.Sleep(length)
	w.erp.down.Store(false)
	w.await("the service to count as up", func() bool { return !isDown() })
}

func reloadNodes(w *workload, _ *slot, _ time.Duration) {
	w.revise(w.revision + 1)
	said := w.belfry("reload", "--wait", "25s")
	reload := confirmedReload{Revision: w.revision, At: time.Now(), LastJob: w.lastJob.Load()}
	said.want(w.t, 0)
	for _, s := range w.slots {
		m := s.member.Load()
		if strings.Contains(said.stdout, fmt.Sprintf(":%d has reloaded", m.process.Pid)) {
			reload.Nodes = append(reload.Nodes, m.name)
		}
	}
	w.note(func(all *acks) { all.Reloads = append(all.Reloads, reload) })
	// These come too soon for a reload that only takes effect later.
	for _, s := range w.slots {
		w.postJob(w.open, s, "render", "")
		w.postJob(w.open, s, "mail", "")
	}
}

// holdNodes waits for the work in hand, asks every node for two dates of a task, and releases the hold.
func holdNodes(w *workload, s *slot, length time.Duration) {
	var callers sync.WaitGroup
	callers.Go(func() {
		time.Sleep(length / 2)
		w.unstall(s.member.Load().name)
	})
	said := w.belfry("hold", "--wait", "25s")
	hold := confirmedHold{From: time.Now()}
	said.want(w.t, 0)
	for _, s := range w.slots {
		for day := range 2 {
			date := soakDate(int64(2*len(w.faults) + day))
			callers.Go(func() { w.call(w.open, s, "deferred", date) })
		}
	}
	time.Sleep(length)
	callers.Wait()
	hold.Until = time.Now()
	w.belfry("release").want(w.t, 0)
	if said.code == 0 {
		w.note(func(all *acks) { all.Holds = append(all.Holds, hold) })
	}
}
