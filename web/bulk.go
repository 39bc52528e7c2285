package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

const (
	bulkKey = "bulk"
	// reportsKept bounds the ended actions in memory, and auditDepth the search for one that is not there.
	reportsKept = 100
	auditDepth  = 500
	cutShort    = ", stopped early"
)

var errStopping = problem.New(http.StatusServiceUnavailable, "unavailable", "this node is shutting down")

// bulks are this node's long actions, oldest first.
type bulks struct {
	mu   sync.Mutex
	list []views.Bulk
}

func (b *bulks) save(state views.Bulk) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.list, func(other views.Bulk) bool { return other.Ref == state.Ref }); i >= 0 {
		b.list[i] = state
		return
	}
	if i := slices.IndexFunc(b.list, views.Bulk.Ended); i >= 0 && len(b.list) >= reportsKept {
		b.list = slices.Delete(b.list, i, i+1)
	}
	b.list = append(b.list, state)
}

func (b *bulks) where(wanted func(views.Bulk) bool) []views.Bulk {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.list), func(state views.Bulk) bool { return !wanted(state) })
}

func (b *bulks) running(list string) []views.Bulk {
	return b.where(func(state views.Bulk) bool { return state.List == list && !state.Ended() })
}

// bulk is an action on many rows. If it outlasts a moment, its request is
// answered with a page that follows it, and the handler works on. So it has no
// goroutine of its own, and the HTTP server's shutdown waits for its last batch.
type bulk struct {
	s        *server
	c        echo.Context
	state    views.Bulk // has a Ref once the request is answered
	answerBy time.Time
}

// beginBulk takes the path of the list, and words such as "Clearing" and "item".
func (s *server) beginBulk(c echo.Context, list, doing, noun string, total int) *bulk {
	b := &bulk{s: s, c: c, answerBy: time.Now().Add(s.moment), state: views.Bulk{
		List: list, Title: doing + " " + count(total, noun), Who: route.Caller(c).Name, Total: total,
	}}
	c.Set(bulkKey, b)
	return b
}

func (b *bulk) answered() bool { return b.state.Ref != "" }

// advance is a filter's Progress.
func (b *bulk) advance(met int) error {
	b.state.Done += met
	if b.state.Done >= b.state.Total {
		return nil
	}
	select {
	case <-b.s.stopping:
		return errStopping
	default:
	}
	if b.answered() {
		b.s.bulks.save(b.state)
	} else if !time.Now().Before(b.answerBy) {
		b.answer()
	}
	return nil
}

func (b *bulk) answer() {
	b.state.Ref = fmt.Sprintf("%d-%.8s", b.s.node.Life().ID, rand.Text())
	b.s.bulks.save(b.state)
	// These make the answer whole, and keep the next request from queueing behind this handler.
	response := b.c.Response()
	response.Header().Set("Content-Length", "0")
	response.Header().Set("Connection", "close")
	// A write that fails has nobody left to tell, and the work goes on.
	_ = b.s.redirect(b.c, views.BulkPath(b.state, back(b.c, b.state.List)))
	_ = http.NewResponseController(response.Writer).Flush()
}

// end reports at path, or on the page that follows the action. An error replaces the flash.
func (b *bulk) end(path string, flash views.Flash, err error) error {
	if err != nil {
		if b.state.Done == 0 {
			return err
		}
		if !errors.Is(err, errStopping) {
			b.s.node.Log.Error("a bulk action stopped", "route", b.c.Path(), "error", b.s.node.Secrets.Scrub(err.Error()))
		}
		path, flash = back(b.c, b.state.List), views.Flash{Tone: views.Bad, Text: fmt.Sprintf(
			"Stopped after %s: %s. What was done stays done; repeat the action for the rest.", b.state.Share(), problem.Of(err).Message)}
	}
	if !b.answered() {
		return b.s.report(b.c, path, flash)
	}
	flash.Text = b.s.node.Secrets.Scrub(flash.Text)
	b.state.Report = flash
	b.s.bulks.save(b.state)
	return nil
}

// bulkNote ends the audit entry of a long action, by which other nodes learn how it went. It is "" for any other.
func bulkNote(c echo.Context, err error) string {
	b, ok := c.Get(bulkKey).(*bulk)
	switch {
	case !ok || !b.answered():
		return ""
	case err != nil:
		return cutShort + refNote(b.state.Ref)
	}
	return refNote(b.state.Ref)
}

func refNote(ref string) string { return " (action " + ref + ")" }

func (s *server) bulkPage(c echo.Context, section views.Section, list string) (err error) {
	ref := form.Value(c, views.FieldBulk)
	page := views.BulkPage{Back: back(c, list)}
	if own := s.bulks.where(func(state views.Bulk) bool { return state.Ref == ref }); len(own) > 0 {
		page.Bulk = own[0]
	} else if page.Bulk, err = s.bulkElsewhere(c, ref); err != nil {
		return err
	}
	return show(s, c, section, views.BulkProgress, page)
}

// bulkElsewhere is what the database tells of another process's action: that it goes on, or how it ended.
func (s *server) bulkElsewhere(c echo.Context, ref string) (views.Bulk, error) {
	ctx, state := c.Request().Context(), views.Bulk{Title: "Bulk action"}
	life, _, _ := strings.Cut(ref, "-")
	nodeID, ok := form.ParseID(life)
	if !ok {
		return state, problem.ErrNotFound
	}
	// In this order, a node that reports and leaves between the two reads is not taken for dead.
	nodes, err := s.node.Members(ctx)
	if err != nil {
		return state, err
	}
	entries, err := s.audit.List(ctx, audit.Filter{}, auditDepth)
	if err != nil {
		return state, err
	}
	for _, entry := range entries {
		if detail, ok := strings.CutSuffix(entry.Detail, refNote(ref)); ok {
			detail, early := strings.CutSuffix(detail, cutShort)
			state.Who, state.Report = entry.Who, goodNews("Finished: %s", sentence(detail))
			if early {
				state.Report = views.Flash{Tone: views.Bad, Text: "Stopped after " + sentence(detail) + " What was done stays done; repeat the action for the rest."}
			}
			return state, nil
		}
	}
	for _, n := range nodes {
		if n.ID == nodeID && !n.Self && s.node.DB.Now().Before(n.DeadAt) {
			state.Node = n.Name
			return state, nil
		}
	}
	state.Report = views.Flash{Tone: views.Warning, Text: "There is no report of this action; its node may have stopped. What was done stays done; repeat the action for the rest."}
	return state, nil
}
