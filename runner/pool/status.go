package pool

import "time"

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
	// Down says why workers cannot start, and is empty while they can. It is not yet masked.
	Down    string   `json:"down"`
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

// Status lists the workers, oldest first.
func (p *Pool) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := Status{Name: p.options.Name, Size: p.options.Size, Workers: []Worker{}}
	if p.down != nil {
		status.Down = p.down.Error()
	}
	for _, w := range p.workers {
		listed := Worker{State: w.state, Work: w.work, Calls: w.calls, StartedAt: w.startedAt}
		if w.process != nil {
			listed.PID = w.process.ID()
			listed.Memory = w.process.Resident()
		}
		status.Workers = append(status.Workers, listed)
	}
	return status
}
