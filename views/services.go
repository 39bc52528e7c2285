package views

import (
	"net/url"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// PathServices is the page of [Services].
const PathServices = "/services"

// ServicesPage is the argument of [Services].
type ServicesPage struct {
	Services  []service.Status
	Tasks     []task.Task
	Schedules []Schedule
}

func (p ServicesPage) tasksOf(name string) (names []string) {
	for _, t := range p.Tasks {
		if t.Service == name {
			names = append(names, t.Name)
		}
	}
	return names
}

// dueTasks are those whose scheduled run waits for a service.
func (p ServicesPage) dueTasks(name string, now time.Time) (names []string) {
	for _, s := range p.Schedules {
		if s.ClosedService == name && s.waitsForService(now) {
			names = append(names, s.Name)
		}
	}
	return names
}

func (p ServicesPage) busy() bool {
	return slices.ContainsFunc(p.Services, func(s service.Status) bool { return s.Calls > 0 || s.State == service.Down })
}

func (s Schedule) waitsForService(now time.Time) bool {
	return s.ClosedService != "" && s.inForce() && s.NextAt != nil && !s.NextAt.After(now)
}

// TakesNoCalls reports whether a service is down, paused or held by a 429.
func TakesNoCalls(s service.Status) bool { return s.State != service.Up || s.HeldUntil != nil }

func serviceID(name string) string { return "service-" + name }

func serviceLink(name string) link {
	return link{"See the service", PathServices + "#" + serviceID(name)}
}

func serviceActionPath(name, action string) string {
	return PathServices + "/" + url.PathEscape(name) + "/" + action
}

func serviceStatus(s service.Status) status {
	switch {
	case s.State == service.Paused:
		return statusPaused
	case s.State == service.Down:
		return status{"Down", glyphFailed, Bad}
	case s.HeldUntil != nil:
		return status{"Held by a 429", glyphClock, Warning}
	}
	return status{"Up", glyphOK, Good}
}

// serviceNews says why a service takes no calls, and when that may end.
func (f Frame) serviceNews(s service.Status) string {
	switch s.State {
	case service.Paused:
		return "The service " + s.Name + " is paused, and gets no calls until it is resumed."
	case service.Down:
		return "The service " + s.Name + " went down " + relative(*s.DownSince, f.Now) + ". " + f.probeWords(s)
	}
	return "The service " + s.Name + " answered 429. Its calls go on " + relative(*s.HeldUntil, f.Now) + "."
}

func (f Frame) probeWords(s service.Status) string {
	if s.NextProbeAt.Sub(f.Now) < time.Second {
		return "The next call is let through as a probe."
	}
	return "The next probe is " + relative(*s.NextProbeAt, f.Now) + "."
}

var periodWords = map[time.Duration]string{time.Minute: "minute", time.Hour: "hour", day: "day"}

func rateUse(s service.Status) string {
	last := " in the last " + periodWords[s.Period]
	if s.Rate == "" {
		return "About " + number(s.RecentStarts) + last + ", with no limit"
	}
	limit := s.Rate
	if s.Burst > 1 {
		limit += " with a burst of " + number(s.Burst)
	}
	return "About " + number(s.RecentStarts) + " of " + number(s.AllowedStarts) + last + ", at " + limit
}

func concurrencyUse(s service.Status) string {
	if s.Concurrency == 0 {
		return number(s.Calls) + ", with no limit"
	}
	return number(s.Calls) + " of " + number(s.Concurrency)
}

func (f Frame) serviceConcerns(services []service.Status) (found []concern) {
	for _, s := range services {
		id := serviceID(s.Name)
		waiting := count(s.PendingJobs, "job") + " pending."
		switch s.State {
		case service.Down:
			found = append(found, concern{
				trouble: trouble{
					id: id, tone: Bad, because: s.LastError, remedy: serviceLink(s.Name),
					what: "The service " + s.Name + " is down",
				},
				note: "It went down " + relative(*s.DownSince, f.Now) + ". Its work waits, and goes on by itself. " + waiting,
			})
		case service.Paused:
			c := paused("paused-service-", s.Name, waiting, serviceActionPath(s.Name, "resume"), serviceLink(s.Name))
			c.what = "The service " + c.what
			found = append(found, c)
		}
	}
	return found
}

// waitsForService reports whether a job type's service takes no calls.
func waitsForService(services []service.Status, jobType string) bool {
	return slices.ContainsFunc(services, func(s service.Status) bool {
		return TakesNoCalls(s) && slices.Contains(s.JobTypes, jobType)
	})
}
