package config

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/service"
)

const underAService = "under a service, indented below its name in `services:`; name that service here with `service:`"

var notServiceKeys = map[string]string{
	"url": "under a task's or a job type's `http:`; a service has only limits", "timeout": underATask,
	"tasks": atTheTop, "jobs": atTheTop,
}

// service reads an entry of `services`. A faulty one is kept, so that what names it is not blamed as well.
func (r *reader) service(v value) {
	s := service.Service{Name: v.key}
	if err := naming.Check(s.Name); err != nil {
		v.fault(err.Error())
		return
	}
	read := r.faultless(func() {
		v.fields([]field{
			{"description", func(v value) { s.Description = strings.TrimSpace(v.text()) }},
			{"rate", into(&s.Rate, value.rate)},
			{"burst", into(&s.Burst, value.count)},
			{"concurrency", into(&s.Concurrency, value.count)},
			{"break_after", into(&s.BreakAfter, value.breakAfter)},
			{"probe", into(&s.Probe, value.duration)},
			{"down_on", into(&s.DownOn, each(value.errorCode))},
		}, notServiceKeys)
	})
	if err := s.Validate(); read && err != nil {
		v.fault(err.Error())
	}
	r.config.Services = append(r.config.Services, s)
}

func (v value) rate() service.Rate {
	return convert(v, "a rate; write a number of starts and its unit, such as 10/s, 600/m, 100/h or 5000/d",
		func(s string) (service.Rate, bool) {
			rate, err := service.ParseRate(s)
			return rate, err == nil
		})
}

func (v value) breakAfter() int {
	return convert(v, "a number of failures from 1 up, or none", func(s string) (int, bool) {
		if strings.EqualFold(s, "none") {
			return service.NeverBreak, true
		}
		n, err := strconv.Atoi(s)
		return n, err == nil && n >= 1 && n <= math.MaxInt32
	})
}

// errorCode refuses a bare HTTP status, and Belfry's own codes in another letter case, which would never match.
func (v value) errorCode() string {
	code, ok := v.tryText()
	if !ok {
		return ""
	}
	code = strings.TrimSpace(code)
	if status, err := strconv.Atoi(code); err == nil && status >= 400 && status <= 599 && v.node.ShortTag() == "!!int" {
		v.fail("write http_%d for that HTTP status, or put it in quotes if it is a result's own code", status)
	}
	lower := strings.ToLower(code)
	isOwn := lower == "connection" || lower == "timeout" || strings.HasPrefix(lower, "http_") || strings.HasPrefix(lower, "exit_")
	if isOwn && lower != code {
		v.fail("codes are compared exactly; write %s", shown(lower))
	}
	return code
}

// serviceName reads the name of a service.
func (v value) serviceName() string {
	name, ok := v.tryText()
	if !ok {
		return ""
	}
	var names []string
	for _, s := range v.r.config.Services {
		names = append(names, s.Name)
	}
	switch {
	case slices.Contains(names, name):
	case len(names) == 0:
		v.fail("unknown service %s; describe it under `services:` at the top level", shown(v.node.Value))
	default:
		v.fail("unknown service %s; %s", shown(v.node.Value), suggest(name, names))
	}
	return name
}
