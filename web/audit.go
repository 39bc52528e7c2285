package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

// record writes a change to the audit log. The change has been made by now, so
// a caller's hang-up does not stop this, and a failure goes to the node's log
// in the entry's place.
func (s *server) record(c echo.Context, action, target, detail string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request().Context()), readTimeout)
	defer cancel()
	target, detail = s.node.Secrets.Scrub(target), s.node.Secrets.Scrub(detail)
	if err := s.audit.Record(ctx, route.Caller(c).Name, action, target, detail); err != nil {
		s.node.Log.Error("a change is missing from the audit log",
			"who", route.Caller(c).Name, "action", action, "target", target, "detail", detail, "error", err)
	}
}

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
	entries, err := s.audit.List(ctx, page.Filter, pageSize+1)
	if err != nil {
		return err
	}
	page.Entries, page.Next = listing.Cut(entries, pageSize, func(e audit.Entry) int64 { return e.ID })
	if page.Authors, err = s.audit.Authors(ctx); err != nil {
		return err
	}
	return show(s, c, views.SectionAudit, views.Audit, page)
}
