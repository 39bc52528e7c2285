package openapi

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"
)

// Schema is the part of JSON Schema that the API needs. The zero value admits anything.
type Schema struct {
	Ref        string            `json:"$ref,omitempty"`
	Type       string            `json:"type,omitempty"`
	Format     string            `json:"format,omitempty"`
	Enum       []string          `json:"enum,omitempty"`
	AnyOf      []Schema          `json:"anyOf,omitempty"`
	Items      *Schema           `json:"items,omitempty"`
	Properties map[string]Schema `json:"properties,omitempty"`
	Required   []string          `json:"required,omitempty"`
	Others     *Schema           `json:"additionalProperties,omitempty"`
}

// RefPrefix comes before a component's name in a Ref.
const RefPrefix = "#/components/schemas/"

// The schemas of plain values.
var (
	Text    = Schema{Type: "string"}
	Integer = Schema{Type: "integer", Format: "int64"}
	Boolean = Schema{Type: "boolean"}
)

// Enum is a string that is one of values.
func Enum[T ~string](values ...T) Schema {
	s := Text
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// Described is a type that reads its own JSON, and so gives its own schema.
type Described interface{ JSONSchema() Schema }

// Types derives schemas from Go types.
type Types struct {
	// Enums has the string types that have a fixed set of values.
	Enums map[reflect.Type]Schema
	// Names has the structs that are components. Any other is written out where it is used.
	Names map[reflect.Type]string
}

// Components returns the schema of each named struct.
func (ts Types) Components() map[string]Schema {
	schemas := map[string]Schema{}
	for t, name := range ts.Names {
		schemas[name] = ts.object(t)
	}
	return schemas
}

// Schema describes what encoding/json makes of t.
func (ts Types) Schema(t reflect.Type) Schema {
	if t.Kind() == reflect.Pointer {
		return Schema{AnyOf: []Schema{ts.Schema(t.Elem()), {Type: "null"}}}
	}
	if described, ok := reflect.TypeAssert[Described](reflect.New(t)); ok {
		return described.JSONSchema()
	}
	if enum, ok := ts.Enums[t]; ok {
		return enum
	}
	if name, ok := ts.Names[t]; ok {
		return Schema{Ref: RefPrefix + name}
	}
	switch t {
	case reflect.TypeFor[time.Time]():
		return Schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[json.RawMessage]():
		return Schema{}
	}
	switch t.Kind() {
	case reflect.String:
		return Text
	case reflect.Bool:
		return Boolean
	case reflect.Int, reflect.Int64:
		return Integer
	case reflect.Float64:
		return Schema{Type: "number"}
	case reflect.Slice:
		return Schema{Type: "array", Items: new(ts.Schema(t.Elem()))}
	case reflect.Map:
		return Schema{Type: "object", Others: new(ts.Schema(t.Elem()))}
	default:
		return ts.object(t)
	}
}

func (ts Types) object(t reflect.Type) Schema {
	object := Schema{Type: "object", Properties: map[string]Schema{}}
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		object.Properties[name] = ts.Schema(f.Type)
		if !strings.Contains(options, "omit") {
			object.Required = append(object.Required, name)
		}
	}
	return object
}
