package pool

import (
	"time"

	"github.com/belfry-cron/belfry/internal/process"
)

// State is what a worker is doing.
type State string

// The states.
const (
	Starting State = "starting"
	Idle     State = "idle"
	Busy     State = "busy"
	Stopping State = "stopping"
)

// Status is a pool at one moment.
type Status struct {
	Name string `json:"name"`
	Size int    `json:"size"`
	// Down says why workers cannot start, and is empty while they can.
	Down string `json:"down"`
	// Proven says that a worker has started well, and no start has failed since. A new pool is neither that nor down.
	Proven  bool     `json:"-"`
	Workers []Worker `json:"workers"`
}

// Worker is one process of a pool.
type Worker struct {
	// PID is 0 until the process exists.
	PID   int   `json:"pid"`
	State State `json:"state"`
	// Work is the call in hand, if the worker is busy.
	Work      Work      `json:"call,omitzero"`
	Calls     int       `json:"calls"`
	StartedAt time.Time `json:"started_at"`
	// Memory is resident bytes, or 0 where the system does not tell.
	Memory int64 `json:"memory_bytes"`
}

// Work names what a call is for.
type Work struct {
	// Task is the task's name or the job's type.
	Task   string `json:"task"`
	RunID  int64  `json:"run_id,omitzero"`
	JobID  int64  `json:"job_id,omitzero"`
	ItemID string `json:"item_id,omitzero"`
}

// Report is a pool on one of the nodes that share a database.
type Report struct {
	Status
	NodeID int64  `json:"node_id"`
	Node   string `json:"node"`
	// DownSince is when the outage began, on whichever node. It is set with Down.
	DownSince *time.Time `json:"down_since"`
}

// Status lists the workers, oldest first.
func (p *Pool) Status() Status {
	status, processes := p.list()
	// Reading /proc must not hold up the calls.
	for i, process := range processes {
		if process != nil {
			status.Workers[i].PID = process.ID()
			status.Workers[i].Memory = process.Resident()
		}
	}
	return status
}

func (p *Pool) list() (status Status, processes []*process.Process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status = Status{Name: p.options.Name, Size: p.options.Size, Proven: p.proven, Workers: []Worker{}}
	if p.down != nil {
		status.Down = p.down.Error()
	}
	for _, w := range p.workers {
		status.Workers = append(status.Workers, Worker{State: w.state, Work: w.work, Calls: w.calls, StartedAt: w.startedAt})
		processes = append(processes, w.process)
	}
	return status, processes
}
