package api

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (a *API) documentRoutes() []route.Route {
	return []route.Route{{
		Method: http.MethodGet,
		Path:   "/api/v1/openapi.json",
		Access: route.APIToken.With(auth.Read),
		Scope:  route.Nameless,
		Handle: a.getDocument,
		OpenAPI: openapi.Usage{
			ID:      "getOpenAPI",
			Summary: "Read this document.",
			Answer:  &openapi.Schema{Type: "object", Others: &openapi.Schema{}},
		},
	}}
}

var types = openapi.Types{
	Enums: map[reflect.Type]openapi.Schema{
		reflect.TypeFor[task.Status]():   openapi.Enum(task.Running, task.OK, task.Skipped, task.Failed, task.Cancelled),
		reflect.TypeFor[job.Status]():    openapi.Enum(views.JobStatuses...),
		reflect.TypeFor[failure.State](): openapi.Enum(views.ParkedStates...),
		reflect.TypeFor[schedule.Kind](): openapi.Enum(schedule.Task, schedule.Job),
	},
	// Generated clients name their types after these.
	Names: map[reflect.Type]string{
		reflect.TypeFor[answer]():            "Answer",
		reflect.TypeFor[errorAnswer]():       "Error",
		reflect.TypeFor[taskJSON]():          "Task",
		reflect.TypeFor[task.Run]():          "Run",
		reflect.TypeFor[runDetail]():         "RunDetail",
		reflect.TypeFor[job.Job]():           "Job",
		reflect.TypeFor[jobDetail]():         "JobDetail",
		reflect.TypeFor[newJob]():            "NewJob",
		reflect.TypeFor[job.Stats]():         "JobType",
		reflect.TypeFor[scheduleJSON]():      "Schedule",
		reflect.TypeFor[lock.Row]():          "Lock",
		reflect.TypeFor[failure.Item]():      "ParkedItem",
		reflect.TypeFor[queueItem]():         "QueueItem",
		reflect.TypeFor[failure.Attempt]():   "ItemAttempt",
		reflect.TypeFor[batch]():             "Batch",
		reflect.TypeFor[bell.Notification](): "Notification",
	},
}

func schemaFor[T any]() *openapi.Schema { return new(types.Schema(reflect.TypeFor[T]())) }

var (
	securitySchemes = map[string]map[string]string{
		"apiToken":         {"type": "http", "scheme": "bearer", "description": "The api_token, or a named token."},
		"cronToken":        {"type": "http", "scheme": "bearer", "description": "The cron_token, or a named token that can run."},
		"cronTokenInQuery": {"type": "apiKey", "in": "query", "name": "token"},
	}
	securityOf = map[route.Credential][]map[string][]string{
		route.None:      {},
		route.APIToken:  {{"apiToken": {}}},
		route.CronToken: {{"cronToken": {}}, {"cronTokenInQuery": {}}},
	}
)

func (a *API) getDocument(c echo.Context) error {
	doc := openapi.Document{
		OpenAPI:    "3.1.0",
		Info:       map[string]string{"title": "Belfry", "version": "1"},
		Servers:    []map[string]string{{"url": cmp.Or(a.BaseURL, "/")}},
		Paths:      map[string]map[string]openapi.Operation{},
		Components: openapi.Components{Schemas: types.Components(), Security: securitySchemes},
	}
	for _, row := range a.Routes() {
		path, parameters := pathTemplate(row.Path)
		if doc.Paths[path] == nil {
			doc.Paths[path] = map[string]openapi.Operation{}
		}
		doc.Paths[path][strings.ToLower(row.Method)] = operation(row, parameters)
	}
	return c.JSON(http.StatusOK, doc)
}

func operation(row route.Route, inPath []openapi.Parameter) openapi.Operation {
	usage := row.OpenAPI
	op := openapi.Operation{
		ID:         usage.ID,
		Summary:    usage.Summary,
		Security:   securityOf[row.Access.Credential],
		Parameters: append(inPath, usage.Query...),
		Responses: map[string]openapi.Message{
			"200":     openapi.NewMessage("Done.", echo.MIMETextPlain, &openapi.Text),
			"default": jsonMessage("Refused or failed; `code` says why.", schemaFor[errorAnswer]()),
		},
	}
	if usage.Body != nil {
		op.Body = new(jsonMessage("", usage.Body))
	}
	if usage.Answer != nil {
		op.Responses["200"] = jsonMessage("Done.", usage.Answer)
	}
	if usage.Started != nil {
		op.Responses["202"] = jsonMessage("Started, and not waited for.", usage.Started)
	}
	return op
}

func jsonMessage(description string, schema *openapi.Schema) openapi.Message {
	return openapi.NewMessage(description, echo.MIMEApplicationJSON, schema)
}

// pathTemplate turns /runs/:id into /runs/{id} and its parameter.
func pathTemplate(path string) (template string, parameters []openapi.Parameter) {
	segments := strings.Split(strings.Replace(path, "*", ":task", 1), "/")
	notText := map[string]*openapi.Schema{"id": &openapi.Integer, "kind": schemaFor[schedule.Kind]()}
	for i, segment := range segments {
		if name, ok := strings.CutPrefix(segment, ":"); ok {
			segments[i] = "{" + name + "}"
			schema := cmp.Or(notText[name], &openapi.Text)
			parameters = append(parameters, openapi.Parameter{Name: name, In: "path", Required: true, Schema: *schema})
		}
	}
	return strings.Join(segments, "/"), parameters
}
