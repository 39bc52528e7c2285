package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) notifiedJobsPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.NotifiedJobsPage{Type: form.Text(c, views.FieldType)}
	if page.Digest, err = form.ID(c, views.FieldDigest); err != nil {
		return err
	}
	if page.After, err = form.ID(c, views.FieldAfter); err != nil {
		return err
	}
	ids, err := s.lists.DigestIDs(ctx, page.Type, page.Digest, page.After, pageSize)
	if err != nil {
		return err
	}
	page.Next = ids.Next
	if err := s.lists.JobsByID(ctx, ids.Items, s.listInto(&page.Jobs)); err != nil {
		return err
	}
	return show(s, c, views.SectionJobs, views.NotifiedJobs, page)
}
