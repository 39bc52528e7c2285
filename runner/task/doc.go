// Package task runs named work that never overlaps itself, and keeps its history.
//
// Every trigger calls [Set.Start], and every request takes the same path:
//
//	request
//	   │ plan.go    checks it, and fixes its task, params and days in a plan that never changes
//	   │ gates.go   the gates before the lock, such as the pause
//	   │ carry.go   stores it for another node if this one cannot run it; stored_start.go starts it there
//	   │ path.go    takes the lock, and then for each day:
//	   │   start.go   one transaction asks the other gates, such as the guard, and records the start
//	   │   active.go  runs the action, or the item loop of itemloop.go
//	   │   end.go     one transaction records the end and calls afterEnd
//	   ▼ path.go    releases the lock and answers the [Ticket]
//
// A gate lets a run pass, skips it, or holds it so that a schedule stays due.
// A new reason to skip a run is a function and a list entry in gates.go.
//
// Whatever must follow from a run's end is a step of afterEnd in end.go. It runs
// exactly once for each run that started, also when recover.go ends the run of a
// dead node, so it cannot count on this process having the task.
package task
