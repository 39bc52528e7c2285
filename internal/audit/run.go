package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/runner/task"
)

// RunDetail is the detail of a task.run entry.
func RunDetail(request task.Request) string {
	var detail []string
	if request.Force {
		detail = append(detail, "force")
	}
	if request.Date != "" {
		detail = append(detail, "date="+request.Date)
	}
	if request.Through != "" {
		detail = append(detail, "through="+request.Through)
	}
	for _, name := range slices.Sorted(maps.Keys(request.Params)) {
		detail = append(detail, fmt.Sprintf("%s=%q", name, request.Params[name]))
	}
	return strings.Join(detail, " ")
}
