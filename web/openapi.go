package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/schedule"
)

// The parts of an OpenAPI 3.1 document.
type (
	document struct {
		OpenAPI    string                          `json:"openapi"`
		Info       map[string]string               `json:"info"`
		Servers    []map[string]string             `json:"servers"`
		Paths      map[string]map[string]operation `json:"paths"`
		Components struct {
			Schemas  map[string]schema            `json:"schemas"`
			Security map[string]map[string]string `json:"securitySchemes"`
		} `json:"components"`
	}
	operation struct {
		ID         string                `json:"operationId"`
		Summary    string                `json:"summary"`
		Security   []map[string][]string `json:"security"`
		Parameters []parameter           `json:"parameters,omitempty"`
		Body       *message              `json:"requestBody,omitempty"`
		Responses  map[string]message    `json:"responses"`
	}
	parameter struct {
		Name        string `json:"name"`
		In          string `json:"in"`
		Description string `json:"description,omitempty"`
		Required    bool   `json:"required,omitempty"`
		Schema      schema `json:"schema"`
	}
	message struct {
		Description string           `json:"description,omitempty"`
		Content     map[string]media `json:"content"`
	}
	media struct {
		Schema schema `json:"schema"`
	}
)

var securityOf = map[access][]map[string][]string{
	anyone:    {},
	apiToken:  {{"apiToken": {}}},
	cronToken: {{"cronToken": {}}, {"cronTokenInQuery": {}}},
}

// apiDocument builds the document from the route table and the types that the handlers answer with.
func (s *server) apiDocument(c echo.Context) error {
	doc := document{
		OpenAPI: "3.1.0",
		Info:    map[string]string{"title": "Belfry", "version": "1"},
		Servers: []map[string]string{{"url": cmp.Or(s.base.String(), "/")}},
		Paths:   map[string]map[string]operation{},
	}
	doc.Components.Security = map[string]map[string]string{
		"apiToken":         {"type": "http", "scheme": "bearer"},
		"cronToken":        {"type": "http", "scheme": "bearer"},
		"cronTokenInQuery": {"type": "apiKey", "in": "query", "name": "token"},
	}
	doc.Components.Schemas = map[string]schema{}
	for t, name := range schemaNames {
		doc.Components.Schemas[name] = objectOf(t)
	}
	described := usages()
	for _, rt := range s.routes() {
		u, ok := described[rt.method+" "+rt.path]
		if !ok {
			continue
		}
		path, parameters := pathTemplate(rt.path)
		if doc.Paths[path] == nil {
			doc.Paths[path] = map[string]operation{}
		}
		doc.Paths[path][strings.ToLower(rt.method)] = u.operation(rt.access, parameters)
	}
	return c.JSON(http.StatusOK, doc)
}

func (u usage) operation(need access, inPath []parameter) operation {
	op := operation{
		ID: u.id, Summary: u.summary, Security: securityOf[need], Parameters: append(inPath, u.query...),
		Responses: map[string]message{
			"200":     {"Done.", map[string]media{echo.MIMETextPlain: {textSchema}}},
			"default": jsonMessage("Refused or failed; `code` says why.", schemaFor[runError]()),
		},
	}
	if u.body != nil {
		op.Body = new(jsonMessage("", u.body))
	}
	if u.answer != nil {
		op.Responses["200"] = jsonMessage("Done.", u.answer)
	}
	if u.answer == outcomeSchema {
		op.Responses["202"] = jsonMessage("Started, and not waited for.", schemaFor[answer]())
	}
	return op
}

func jsonMessage(description string, s *schema) message {
	return message{description, map[string]media{echo.MIMEApplicationJSON: {*s}}}
}

// pathTemplate turns /runs/:id into /runs/{id} and its parameter.
func pathTemplate(path string) (template string, parameters []parameter) {
	segments := strings.Split(strings.Replace(path, "*", ":task", 1), "/")
	special := map[string]*schema{"id": &integerSchema, "kind": schemaFor[schedule.Kind]()}
	for i, segment := range segments {
		if name, ok := strings.CutPrefix(segment, ":"); ok {
			segments[i] = "{" + name + "}"
			parameters = append(parameters, parameter{Name: name, In: "path", Required: true, Schema: *cmp.Or(special[name], &textSchema)})
		}
	}
	return strings.Join(segments, "/"), parameters
}
