package main

import (
	"slices"
	"time"
)

var searchRoutes = []string{"/jobs?q=nowhere", "/api/v1/jobs?q=nowhere", "/parked?q=nowhere", "/api/v1/parked?q=nowhere"}

// routes is every page and list route. Each list comes with every combination
// of its filters: common values, rare ones and ones that match nothing, from the top, the middle and the end.
func routes() []string {
	today := time.Now().UTC().Format(time.DateOnly)
	return slices.Concat(
		[]string{
			"/", "/tasks", "/tasks/task1", "/tasks/rare", "/runs/1", "/runs/MIDDLE",
			"/jobs/1", "/jobs/MIDDLE", "/parked/1", "/parked/MIDDLE_ITEM",
			"/schedules", "/locks", "/notifications", "/nodes", "/audit", "/users", "/account", "/metrics",
			"/api/v1/tasks", "/api/v1/runs/MIDDLE", "/api/v1/jobs/MIDDLE", "/api/v1/job-types", "/api/v1/schedules", "/api/v1/locks",
			"/api/v1/notifications", "/api/v1/queues/orders/parked", "/api/v1/queues/rare/parked",
			"/api/v1/jobs?unique_key=rare", "/api/v1/jobs?unique_key=none&status=pending&type=" + mainType,
		},
		filtered("/runs", filters{
			"task":   {"task1", rare},
			"status": {"ok", "error", "running"},
			"after":  {"MIDDLE", "200"},
		}),
		filtered("/runs", filters{
			"task":    {"task1", rare},
			"status":  {"error"},
			"trigger": {"api", "cron"},
			"date":    {today},
			"since":   {"12h", "2000-01-01&until=" + today},
			"after":   {"200"},
		}),
		[]string{
			"/runs?until=12h", "/runs?date=2000-01-01", "/runs?since=2100-01-01", "/runs?trigger=api&after=MIDDLE",
			"/timeline", "/timeline?date=" + today, "/timeline?until=2d", "/timeline?q=rare", "/tasks?q=task1",
			"/api/v1/tasks/task1/durations", "/api/v1/tasks/rare/durations",
			"/api/v1/job-types/" + mainType + "/durations", "/api/v1/job-types/rare/durations",
		},
		filtered("/jobs", filters{
			"type":   {mainType, pausedType, rare},
			"status": {"pending", "processing", "completed", "failed", "cancelled"},
			"cause":  {"JOB_CAUSE"},
			"after":  {"MIDDLE", "200"},
		}),
		filtered("/parked", filters{
			"queue": {mainQueue, rare},
			"state": {"waiting", "permanent", "dismissed"},
			"cause": {"ITEM_CAUSE", "RARE_CAUSE"},
			"after": {"MIDDLE_ITEM", "200"},
		}),
	)
}

type filters map[string][]string

// filtered is a page and its API route with each filter left out or set to each of its values.
func filtered(path string, f filters) []string {
	paths := []string{path + "?", "/api/v1" + path + "?"}
	for name, values := range f {
		for _, path := range paths {
			for _, value := range values {
				paths = append(paths, path+"&"+name+"="+value)
			}
		}
	}
	return paths
}
