package web

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// schema is the part of JSON Schema that the API needs. The zero schema admits anything.
type schema struct {
	Ref        string            `json:"$ref,omitempty"`
	Type       string            `json:"type,omitempty"`
	Format     string            `json:"format,omitempty"`
	Enum       []string          `json:"enum,omitempty"`
	AnyOf      []schema          `json:"anyOf,omitempty"`
	Items      *schema           `json:"items,omitempty"`
	Properties map[string]schema `json:"properties,omitempty"`
	Required   []string          `json:"required,omitempty"`
	Others     *schema           `json:"additionalProperties,omitempty"`
}

const schemaPrefix = "#/components/schemas/"

var (
	textSchema    = schema{Type: "string"}
	integerSchema = schema{Type: "integer", Format: "int64"}
	booleanSchema = schema{Type: "boolean"}
)

func enum[T ~string](values ...T) schema {
	s := textSchema
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// givenSchemas has the types whose JSON does not follow from their kind.
var givenSchemas = map[reflect.Type]schema{
	reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
	reflect.TypeFor[json.RawMessage](): {},
	reflect.TypeFor[delay]():           textSchema,
	reflect.TypeFor[itemID]():          {AnyOf: []schema{textSchema, integerSchema}},
	reflect.TypeFor[paramValue]():      {AnyOf: []schema{textSchema, {Type: "number"}}},
	reflect.TypeFor[task.Status]():     enum(task.Running, task.OK, task.Skipped, task.Failed, task.Cancelled),
	reflect.TypeFor[job.Status]():      enum(job.Pending, job.Processing, job.Completed, job.Failed, job.Cancelled),
	reflect.TypeFor[failure.State]():   enum(views.ParkedStates...),
	reflect.TypeFor[schedule.Kind]():   enum(schedule.Task, schedule.Job),
}

// schemaNames has the structs that are components, which generated clients name their types after.
var schemaNames = map[reflect.Type]string{
	reflect.TypeFor[answer](): "Answer", reflect.TypeFor[runError](): "Error",
	reflect.TypeFor[taskJSON](): "Task", reflect.TypeFor[task.Run](): "Run", reflect.TypeFor[runDetail](): "RunDetail",
	reflect.TypeFor[job.Job](): "Job", reflect.TypeFor[jobDetail](): "JobDetail", reflect.TypeFor[newJob](): "NewJob",
	reflect.TypeFor[job.Stats](): "JobType", reflect.TypeFor[scheduleJSON](): "Schedule", reflect.TypeFor[lock.Row](): "Lock",
	reflect.TypeFor[failure.Item](): "ParkedItem", reflect.TypeFor[queueItem](): "QueueItem", reflect.TypeFor[batch](): "Batch",
	reflect.TypeFor[bell.Notification](): "Notification",
}

func schemaFor[T any]() *schema { return new(schemaOf(reflect.TypeFor[T]())) }

// schemaOf describes what encoding/json makes of t.
func schemaOf(t reflect.Type) schema {
	if given, ok := givenSchemas[t]; ok {
		return given
	}
	if name, ok := schemaNames[t]; ok {
		return schema{Ref: schemaPrefix + name}
	}
	switch t.Kind() {
	case reflect.String:
		return textSchema
	case reflect.Bool:
		return booleanSchema
	case reflect.Int, reflect.Int64:
		return integerSchema
	case reflect.Pointer:
		return schema{AnyOf: []schema{schemaOf(t.Elem()), {Type: "null"}}}
	case reflect.Slice:
		return schema{Type: "array", Items: new(schemaOf(t.Elem()))}
	case reflect.Map:
		return schema{Type: "object", Others: new(schemaOf(t.Elem()))}
	default:
		return objectOf(t)
	}
}

func objectOf(t reflect.Type) schema {
	object := schema{Type: "object", Properties: map[string]schema{}}
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		object.Properties[name] = schemaOf(f.Type)
		if !strings.Contains(options, "omit") {
			object.Required = append(object.Required, name)
		}
	}
	return object
}
