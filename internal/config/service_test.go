package config

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/service"
)

func TestServicesAreReadAndNamed(t *testing.T) {
	c := mustLoad(t, `
tasks:
  export: {command: x, service: erp}
jobs:
  payment: {command: x, service: mail}
services:
  erp: {rate: 600 / M, burst: 5, concurrency: 4, break_after: none, probe: 1m, down_on: [http_500, "503", 7]}
  mail:
`)
	erp := service.Service{
		Name: "erp", Rate: service.Rate{Count: 600, Per: time.Minute}, Burst: 5, Concurrency: 4,
		BreakAfter: service.NeverBreak, Probe: time.Minute, DownOn: []string{"http_500", "503", "7"},
	}
	equal(t, "services", []service.Service{erp, {Name: "mail"}}, c.Services)
	equal(t, "the task's", "erp", c.Tasks[0].Service)
	equal(t, "the job type's", "mail", c.Jobs[0].Service)
}

func TestFaultsInServicesSayWhatToWrite(t *testing.T) {
	for text, want := range map[string]string{
		"services: {erp: {rate: 10}}":                               "such as 10/s",
		"services: {erp: {rate: 0.5/s}}":                            "such as 10/s",
		"services: {erp: {burst: 3}}":                               "burst needs a rate",
		"services: {erp: {break_after: 0}}":                         "from 1 up, or none",
		"services: {erp: {down_on: [503]}}":                         "write http_503",
		"services: {erp: {down_on: HTTP_503}}":                      "write `http_503`",
		"services: {erp: {down_on: []}}":                            "the list is empty",
		"tasks: {a: {command: x, service: erp}}":                    "describe it under `services:`",
		"jobs: {a: {command: x, rate: 1/s}}":                        "`rate` goes under a service",
		"services: {erp: }\njobs: {a: {command: x, service: erpp}}": "did you mean `erp`",
	} {
		if got := refusal(t, text); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want one fault with %q", text, got, want)
		}
	}
}
