// Package service describes what work depends on, such as an ERP or a mail provider.
//
// All tasks, items and jobs that name a service share its rate and its concurrency,
// on every node. When its calls keep failing it is down: work then waits and loses
// no attempt, until a probe finds that it is back.
package service

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belfry-cron/belfry/internal/naming"
)

// NeverBreak, as BreakAfter, keeps a service from ever being down.
const NeverBreak = -1

const (
	defaultBreakAfter = 10
	defaultProbe      = 30 * time.Second
	maxCodes          = 64
	maxCode           = 64
	maxBurst          = 1_000_000
	day               = 24 * time.Hour
)

// Service describes a service. Only Name is required.
type Service struct {
	// Name is lower-case letters, digits, _ and -, in parts joined by dots.
	Name        string
	Description string
	// Rate bounds the starts of calls, and spreads them evenly.
	Rate Rate
	// Burst is how many calls may start at once after a quiet time: one unless set.
	Burst int
	// Concurrency bounds the calls at a time.
	Concurrency int
	// BreakAfter is how many first attempts fail in a row before it is down: 10 unless set, or NeverBreak.
	BreakAfter int
	// Probe is how often one call is let through while it is down: 30s unless set.
	Probe time.Duration
	// DownOn has the codes of the failures that count. Unless set they are
	// connection, timeout, http_502, http_503, http_504 and exit_69.
	DownOn []string
}

// Rate is a number of starts in a second, a minute, an hour or a day. The zero Rate is no limit.
type Rate struct {
	Count int
	Per   time.Duration
}

var periods = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day}

// ParseRate reads a rate such as 10/s, 600/m, 100/h or 5000/d.
func ParseRate(text string) (Rate, error) {
	count, unit, _ := strings.Cut(text, "/")
	n, err := strconv.ParseInt(strings.TrimSpace(count), 10, 32)
	per, known := periods[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || n < 1 || !known {
		return Rate{}, fmt.Errorf("%.60q is not a rate such as 10/s, 600/m, 100/h or 5000/d", text)
	}
	return Rate{Count: int(n), Per: per}, nil
}

// String is what ParseRate reads, and empty for the zero Rate.
func (r Rate) String() string {
	for unit, per := range periods {
		if per == r.Per {
			return strconv.Itoa(r.Count) + "/" + unit
		}
	}
	return ""
}

// Validate says why the service cannot be defined.
func (s Service) Validate() error {
	if err := naming.Check(s.Name); err != nil {
		return err
	}
	if err := s.validateSettings(); err != nil {
		return fmt.Errorf("service %s: %w", s.Name, err)
	}
	return nil
}

func (s Service) validateSettings() error {
	isNoCode := func(code string) bool {
		return code == "" || utf8.RuneCountInString(code) > maxCode || strings.Contains(code, "\n")
	}
	switch {
	case s.Rate != Rate{} && (s.Rate.Count < 1 || s.Rate.String() == ""):
		return errors.New("a rate is one or more starts in a second, a minute, an hour or a day")
	case s.Burst < 0 || s.Concurrency < 0 || s.BreakAfter < NeverBreak || s.Probe < 0:
		return errors.New("burst, concurrency, break_after and probe cannot be negative")
	case s.Burst > maxBurst:
		return errors.New("burst is at most 1000000")
	case s.Burst > 1 && s.Rate == Rate{}:
		return errors.New("burst needs a rate")
	case len(s.DownOn) > maxCodes || slices.ContainsFunc(s.DownOn, isNoCode):
		return fmt.Errorf("down_on has up to %d codes, each one line of 1 to %d characters", maxCodes, maxCode)
	}
	return nil
}

func (s Service) withDefaults() Service {
	s.Burst = max(s.Burst, 1)
	s.BreakAfter = cmp.Or(s.BreakAfter, defaultBreakAfter)
	s.Probe = cmp.Or(s.Probe, defaultProbe)
	if len(s.DownOn) == 0 {
		s.DownOn = []string{"connection", "timeout", "http_502", "http_503", "http_504", "exit_69"}
	}
	return s
}
