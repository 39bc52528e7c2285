package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/runner/task"
)

var notItemsKeys = map[string]string{
	"command": besideIt, "pool": besideIt, "http": besideIt, "sql": besideIt, "source": besideIt, "params": besideIt,
	"max_batches": besideIt, "time_budget": besideIt, "lock": besideIt, "transaction": besideIt,
	"ok_if": besideIt, "error_if": besideIt, "ok_exit": besideIt,
}

// selection is what Check needs to try out an items.select.
type selection struct {
	task  string
	query string
	at    position
	keys  *actionKeys
}

func (v value) items(taskName string, keys *actionKeys, known placeholders) *task.Items {
	var (
		items task.Items
		query value
	)
	read := v.r.faultless(func() {
		v.fields([]field{
			{"select", keep(&query)},
			{"batch", into(&items.Batch, value.count)},
			{"concurrency", into(&items.Concurrency, value.count)},
			{"timeout", into(&items.Timeout, value.timeout)},
			{"backoff", into(&items.Backoff, each(value.duration))},
			{"exhausted_after", into(&items.ExhaustedAfter, value.count)},
			{"give_up_after", into(&items.GiveUpAfter, value.duration)},
			{"failing_after", into(&items.FailingAfter, value.failingAfter)},
			{"done", func(v value) {
				keys.hasDone = true
				items.Done = keys.sqlAction(v, known.withItem())
			}},
			{"link", into(&items.Link, value.link)},
		}, notItemsKeys)
	})
	if query.given() {
		text := query.selectQuery(keys, known.with("limit"))
		items.Select = task.SelectSQL(keys.source, text)
		v.r.config.selections = append(v.r.config.selections, selection{taskName, text, query.position(), keys})
	} else if read {
		v.fail("there is no `select`; add one such as SELECT id FROM orders ORDER BY id LIMIT :limit")
	}
	return &items
}

var endsInLimit = regexp.MustCompile(`(?i:\bLIMIT)\s+:limit(\s|;|(--|#).*|/\*(?s:.*?)\*/)*$`)

func (v value) selectQuery(keys *actionKeys, known placeholders) (text string) {
	var names []string
	read := v.r.faultless(func() { text, names = keys.statement(v) })
	if !read || keys.source == nil {
		return text
	}
	if !slices.Contains(names, "limit") || !endsInLimit.MatchString(text) {
		v.fail("end the query in LIMIT :limit; Belfry sets it to see past parked items, and `batch` sets the size of a batch")
	}
	for _, name := range names {
		if !slices.Contains(known.names, name) {
			known.reportUnknown(v, name, ":"+name)
		}
	}
	return text
}

func (v value) link() (link string) {
	read := v.r.faultless(func() { link = v.url(placeholders{names: []string{"item_id"}}) })
	if read && !strings.Contains(link, "{item_id}") {
		v.fail("put {item_id} where the id goes, as in https://example.com/admin/orders/{item_id}")
	}
	return link
}
