package web

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// runNow answers a task's run form, and each Run now button.
func (s *server) runNow(c echo.Context) error {
	t, err := s.lists.Task(c.Request().Context(), c.Param("name"))
	if err != nil {
		return err
	}
	request, preview, err := s.readRunForm(c, t)
	if err != nil {
		if p := problem.Of(err); p.Status == http.StatusBadRequest {
			return s.showRunForm(c, t, views.Flash{Tone: views.Bad, Text: sentence(p.Message)})
		}
		return err
	}
	if len(preview.Early) > 0 && form.Value(c, views.FieldConfirm) != "1" {
		return s.askAboutEarlyRun(c, t, preview.Early)
	}
	if request.Through != "" || len(preview.Days) > 1 {
		return s.runDays(c, t, request, preview.NeedForce)
	}
	ticket, err := s.changes.StartRun(c.Request().Context(), route.Caller(c), request)
	if err != nil {
		return err
	}
	run, err := s.awaitMoment(c, ticket)
	if err != nil {
		return err
	}
	if run.Status == task.Running {
		return s.report(c, views.RunPath(run.ID), views.Flash{Tone: views.Busy, Text: t.Name + " has started."})
	}
	return s.reportRun(c, t, run, runFlash(run))
}

func (s *server) readRunForm(c echo.Context, t task.Task) (task.Request, task.Preview, error) {
	force, err := form.Bool(c, views.FieldForce, false)
	if err != nil {
		return task.Request{}, task.Preview{}, err
	}
	params, err := s.formParams(c, t)
	if err != nil {
		return task.Request{}, task.Preview{}, err
	}
	pick := pickFields(c)
	request := task.Request{
		Task: t.Name, Trigger: task.Manual, Date: pick.Date, Through: pick.Through, Params: params, Force: force,
	}
	preview, err := s.runner.Tasks.Preview(c.Request().Context(), request)
	return request, preview, err
}

// typedForm is the run form as it was sent.
func (s *server) typedForm(c echo.Context, t task.Task) views.RunForm {
	typed := views.RunForm{Pick: pickFields(c), Params: s.lists.MaskedDefaults(t)}
	typed.Force, _ = form.Bool(c, views.FieldForce, false) // a value that cannot be read leaves the box empty
	for name, value := range form.Params(c, t, views.FieldParam) {
		typed.Params[name] = redact.Text([]byte(value))
	}
	return typed
}

// reportRun leads back to the form's page. After a skip a form that was filled in
// stays so, since the next click would otherwise run the defaults.
func (s *server) reportRun(c echo.Context, t task.Task, run task.Run, flash views.Flash) error {
	typed := s.typedForm(c, t)
	filledIn := typed.Pick != views.Pick{} || !maps.Equal(typed.Params, s.lists.MaskedDefaults(t))
	fromTaskPage := strings.HasPrefix(back(c, ""), views.TaskPath(t.Name))
	if run.Status == task.Skipped && filledIn && fromTaskPage {
		return s.showRunForm(c, t, flash)
	}
	return s.report(c, back(c, views.TaskPath(t.Name)), flash)
}

// showRunForm answers with the task's page and all that was typed. Params may hold secrets, so they go into no redirect.
func (s *server) showRunForm(c echo.Context, t task.Task, flash views.Flash) error {
	page, err := s.readTaskPage(c, t.Name)
	if err != nil {
		return err
	}
	page.Form = s.typedForm(c, t)
	page.Posted = true
	frame, err := s.frame(c, views.SectionTasks)
	if err != nil {
		return err
	}
	flash.Text = s.node.Secrets.Scrub(flash.Text)
	frame.Flash = flash
	frame.URL = views.TaskPath(t.Name)
	return render(c, http.StatusOK, views.Task(frame, page))
}

func (s *server) askAboutEarlyRun(c echo.Context, t task.Task, early []string) error {
	schedules, err := s.listSchedules(c.Request().Context(), nil, nil)
	if err != nil {
		return err
	}
	return show(s, c, views.SectionTasks, views.EarlyRunQuestion, views.EarlyRunPage{
		Task: t, Early: early, Form: s.typedForm(c, t), Schedules: schedules, Back: back(c, views.TaskPath(t.Name)),
	})
}

// awaitMoment waits for s.moment. It returns the request's last run if that has ended by then,
// and otherwise its first run as it started.
func (s *server) awaitMoment(c echo.Context, ticket *task.Ticket) (task.Run, error) {
	started, err := ticket.Started(c.Request().Context())
	if err != nil {
		return started, err
	}
	moment, cancel := context.WithTimeout(c.Request().Context(), s.moment)
	defer cancel()
	run, err := ticket.Wait(moment)
	if errors.Is(err, context.DeadlineExceeded) {
		return started, nil
	}
	return run, err
}
