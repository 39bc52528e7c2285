package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

var urlPlaceholder = regexp.MustCompile(`\{[A-Za-z_][\w.-]*\}`)

// Placeholders returns the names of the URL's {name} placeholders, each once
// and in order.
func (h HTTP) Placeholders() []string {
	var names []string
	for _, match := range urlPlaceholder.FindAllString(h.URL, -1) {
		if name := strings.Trim(match, "{}"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Validate reports what would make every call fail: a bad URL, method, header,
// body or condition. Its errors repeat no secret.
func (h HTTP) Validate() error {
	in := Input{ItemID: "1", JobID: 1, Date: "2000-01-01", Params: map[string]string{}}
	for _, name := range h.Placeholders() {
		in.Params[name] = "1"
	}
	for name, value := range h.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return errors.New("a header's name holds a space, a colon or the like; write Name: value")
		}
		if !httpguts.ValidHeaderFieldValue(strings.TrimSpace(value)) {
			return fmt.Errorf("the header %s holds a line break or another control character", name)
		}
	}
	if !slices.Contains([]Body{"", InputBody, PayloadBody}, h.Body) {
		return fmt.Errorf("the body is %s or %s", InputBody, PayloadBody)
	}
	if _, err := newJudge(io.Discard, h.OKIf, h.ErrorIf); err != nil {
		return err
	}
	_, err := h.request(context.Background(), in)
	return err
}

func (in Input) urlValue(name string) (string, bool) {
	switch {
	case name == "item_id" && in.ItemID != "":
		return in.ItemID, true
	case name == "job_id" && in.JobID != 0:
		return idText(in.JobID), true
	case name == "date" && in.Date != "":
		return in.Date, true
	}
	value, ok := in.Params[name]
	return value, ok
}

// splitURL cuts a URL that may hold placeholders, which url.Parse would escape
// or refuse. The origin runs from the scheme to the port.
func splitURL(template string) (origin, path, query string) {
	template, _, _ = strings.Cut(strings.TrimSpace(template), "#")
	template, query, _ = strings.Cut(template, "?")
	scheme, rest, _ := strings.Cut(template, "://")
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		return scheme + "://" + rest[:slash], rest[slash:], query
	}
	return template, "", query
}

// expandURL fills in the placeholders, so that a value stays within its path
// segment or its query value. Its errors repeat nothing of the URL.
func expandURL(template string, lookup func(name string) (string, bool)) (*url.URL, error) {
	origin, path, query := splitURL(template)
	if urlPlaceholder.MatchString(origin) {
		return nil, errors.New("a {placeholder} can stand in the URL's path or query, not in its host")
	}
	path, err := expand(path, func(name string) (string, error) {
		value, ok := lookup(name)
		switch {
		case !ok || value == "":
			return "", fmt.Errorf("{%s} in the URL's path has no value", name)
		case value == "." || value == "..":
			return strings.Repeat("%2E", len(value)), nil
		}
		return escape(value, ""), nil
	})
	if err != nil {
		return nil, err
	}
	query, err = expand(query, func(name string) (string, error) {
		value, ok := lookup(name)
		if !ok {
			return "", fmt.Errorf("{%s} in the URL's query has no value", name)
		}
		return escape(value, ""), nil
	})
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(origin + path)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("not an HTTP URL: write https://host/path, with % as %25, and / ? # in a password as %2F %3F %23")
	}
	u.RawQuery = query
	return u, nil
}

// expand also escapes what lies between the placeholders. One bare space there
// would make net/url encode the path afresh, and turn a value's %2F into a slash.
func expand(template string, value func(name string) (string, error)) (string, error) {
	const meaningful = "!$&'()*+,;=:@/?[]%"
	var out strings.Builder
	done := 0
	for _, match := range urlPlaceholder.FindAllStringIndex(template, -1) {
		text, err := value(template[match[0]+1 : match[1]-1])
		if err != nil {
			return "", err
		}
		out.WriteString(escape(template[done:match[0]], meaningful))
		out.WriteString(text)
		done = match[1]
	}
	out.WriteString(escape(template[done:], meaningful))
	return out.String(), nil
}

// escape percent-encodes all but the unreserved characters and those in keep.
func escape(s, keep string) string {
	var out strings.Builder
	for _, c := range []byte(s) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
			strings.IndexByte("-._~", c) >= 0 || strings.IndexByte(keep, c) >= 0 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	return out.String()
}
