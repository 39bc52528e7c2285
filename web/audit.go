package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) auditPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.AuditPage{Filter: audit.Filter{
		Who:    form.Text(c, views.FieldWho),
		Action: form.Text(c, views.FieldAction),
		Target: form.Text(c, views.FieldTarget),
	}}
	if page.Filter.After, err = form.ID(c, views.FieldAfter); err != nil {
		return err
	}
	if page.Authors, err = s.audit.Authors(ctx); err != nil {
		return err
	}
	page.Filter.Who = asAuthorsSpell(page.Authors, page.Filter.Who)
	entries, err := s.audit.List(ctx, page.Filter, pageSize+1)
	if err != nil {
		return err
	}
	page.Entries, page.Next = listing.Cut(entries, pageSize, func(e audit.Entry) int64 { return e.ID })
	if page.Dead, err = s.lists.DeadLinks(ctx, page.Links()); err != nil {
		return err
	}
	return show(s, c, views.SectionAudit, views.Audit, page)
}

// asAuthorsSpell finds an author whose name was typed in another letter case.
func asAuthorsSpell(authors []string, typed string) string {
	i := slices.IndexFunc(authors, func(author string) bool { return strings.EqualFold(author, typed) })
	if i < 0 || slices.Contains(authors, typed) {
		return typed
	}
	return authors[i]
}

func (s *server) auditEntryPage(c echo.Context) error {
	ctx := c.Request().Context()
	id, err := form.PathID(c)
	if err != nil {
		return err
	}
	var page views.AuditEntryPage
	if page.After, err = form.ID(c, views.FieldAfter); err != nil {
		return err
	}
	page.Entry, err = s.audit.Get(ctx, id)
	if errors.Is(err, audit.ErrNotFound) {
		return problem.NotFound(err.Error())
	}
	if err != nil {
		return err
	}
	records, err := s.audit.Records(ctx, id, page.After, pageSize+1)
	if err != nil {
		return err
	}
	page.Records, page.Next = listing.Cut(records, pageSize, func(r audit.Record) int64 { return r.ID })
	if page.Dead, err = s.lists.DeadLinks(ctx, page.Links()); err != nil {
		return err
	}
	return show(s, c, views.SectionAudit, views.AuditEntry, page)
}
