// Package openapi has the parts of an OpenAPI 3.1 document, and derives schemas from Go types.
package openapi

// Usage is what a route's row adds to the document, beyond its method, path and access.
type Usage struct {
	ID      string // the operationId, which generated clients name their method after
	Summary string
	Query   []Parameter
	Body    *Schema // nil if the route takes none
	Answer  *Schema // of a 200; nil if that is plain text
	Started *Schema // of a 202; nil if the route always waits for its work
	IsList  bool    // the answer is a page of a list, and names the fields that are not in Query
}

// Document is the whole description of an API.
type Document struct {
	OpenAPI    string                          `json:"openapi"`
	Info       map[string]string               `json:"info"`
	Servers    []map[string]string             `json:"servers"`
	Paths      map[string]map[string]Operation `json:"paths"`
	Components Components                      `json:"components"`
}

// Components are what operations refer to by name.
type Components struct {
	Schemas  map[string]Schema            `json:"schemas"`
	Security map[string]map[string]string `json:"securitySchemes"`
}

// Operation is one method at one path.
type Operation struct {
	ID         string                `json:"operationId"`
	Summary    string                `json:"summary"`
	Security   []map[string][]string `json:"security"`
	Parameters []Parameter           `json:"parameters,omitempty"`
	Body       *Message              `json:"requestBody,omitempty"`
	Responses  map[string]Message    `json:"responses"`
}

// Parameter is a value in the path or the query.
type Parameter struct {
	Name        string `json:"name"`
	In          string `json:"in"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
	Schema      Schema `json:"schema"`
}

// Query is an optional parameter in the query.
func Query(name string, schema *Schema, description string) Parameter {
	return Parameter{Name: name, In: "query", Schema: *schema, Description: description}
}

// Message is a request's body or a response.
type Message struct {
	Description string           `json:"description,omitempty"`
	Content     map[string]Media `json:"content"`
}

// Media is a message's content in one media type.
type Media struct {
	Schema Schema `json:"schema"`
}

// NewMessage returns a message that comes in one media type.
func NewMessage(description, mediaType string, schema *Schema) Message {
	return Message{Description: description, Content: map[string]Media{mediaType: {Schema: *schema}}}
}
