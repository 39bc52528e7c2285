package views

import (
	"net/url"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// The search box of every page.
const (
	PathSearch              = "/search" // query: FieldSearch, FieldAfter
	SectionSearch   Section = "search"
	MaxSearchLength         = 500 // in characters
)

// SearchPage is the argument of [Search].
type SearchPage struct {
	// Typed is the search as it came, Text is that fit to show, and Term is Text without a # before it.
	Typed, Text, Term string

	Attempts []failure.Attempt
	// After and Next page through Attempts. A page with an After has nothing else.
	After, Next string

	Tasks   []task.Task
	Types   []job.Stats
	Run     *task.Run
	Parked  []failure.Item
	InRetry []int64
	Jobs    []job.Job

	// Depth is how many of the newest jobs, and of the newest parked items, were read for the text.
	Depth                  int
	ParkedFound, JobsFound Found
}

// Found is the result of a search that reads only the newest rows of a list.
type Found struct {
	Total     int
	IsPartial bool
}

// ItemIDs returns the ids that the attempts have, each once.
func (p SearchPage) ItemIDs() (ids []string) {
	for _, a := range p.Attempts {
		if !slices.Contains(ids, a.ItemID) {
			ids = append(ids, a.ItemID)
		}
	}
	return ids
}

func (p SearchPage) title() string {
	if p.Text == "" {
		return "Search"
	}
	return "Results for “" + p.Text + "”"
}

func (p SearchPage) isEmpty() bool {
	return len(p.Attempts)+len(p.Tasks)+len(p.Types)+len(p.Parked)+len(p.Jobs) == 0 && p.Run == nil
}

func (p SearchPage) attemptsTitle() string {
	if ids := p.ItemIDs(); len(ids) == 1 {
		return "Attempts at item " + redact.Text([]byte(ids[0]))
	}
	return "Attempts at items with this id"
}

func (p SearchPage) attemptsHint() string {
	if p.After != "" || p.Next != "" {
		return "Newest first."
	}
	return count(len(p.Attempts), "attempt") + " on record, newest first."
}

func (p SearchPage) pathAfter(after string) string {
	return withQuery(PathSearch, field{FieldSearch, p.Typed}, field{FieldAfter, after})
}

func (p SearchPage) jobsPath() string { return JobsPath(job.Filter{Search: p.Term}, 0) }

func (p SearchPage) parkedPath() string { return ParkedPath(failure.Filter{Search: p.Term}, 0) }

// withoutControls is for rows that are shown away from the list whose buttons act on them.
func (f Frame) withoutControls() Frame {
	f.MayAct = false
	return f
}

// searchText is what the search box holds: on the page of results, what was searched for.
func (f Frame) searchText() string {
	address, err := url.Parse(f.URL)
	if err != nil || f.Section != SectionSearch {
		return ""
	}
	return strings.TrimSpace(redact.Text([]byte(address.Query().Get(FieldSearch))))
}
