package judge

import (
	"cmp"
	"html"
	"regexp"
	"strings"

	"github.com/belfry-cron/belfry/internal/errortext"
)

// forbidden returns the error's text if either part of error_if matches.
func (j *Judge) forbidden(result Result) string {
	if j.errorIf == nil {
		return ""
	}
	if line, found := j.errorIf.matchingLine(); found {
		return "error_if matches: " + cmp.Or(line, "an empty line")
	}
	if j.errorIf.fields != nil && hasFields(result.Fields, j.errorIf.fields) {
		return "error_if matches: " + result.quote()
	}
	return ""
}

// unmet returns the error's text unless every part of ok_if matches.
func (j *Judge) unmet(result Result) string {
	if j.okIf == nil {
		return ""
	}
	_, found := j.okIf.matchingLine()
	if (found || j.okIf.pattern == nil) && hasFields(result.Fields, j.okIf.fields) {
		return ""
	}
	if result.exists() {
		return "ok_if does not match: " + result.quote()
	}
	return "ok_if does not match: " + cmp.Or(
		pageHeading(j.stdout.text),
		j.ErrorText(),
		errortext.LastLine(j.stdout.text),
		"there is no output",
	)
}

func (r Result) quote() string {
	if r.JSON == nil {
		return cmp.Or(r.Text("message"), "a result over 1 MiB")
	}
	return string(r.JSON[:min(len(r.JSON), maxQuote)])
}

var (
	heading = regexp.MustCompile(`(?is)<(?:title|h1)\b[^>]*>(.*?)</(?:title|h1)>`)
	tag     = regexp.MustCompile(`<[^>]*>`)
)

// pageHeading returns the title and the first heading of an HTML page, whose last line would say nothing.
func pageHeading(page []byte) string {
	var parts []string
	for _, match := range heading.FindAllSubmatch(page[:min(len(page), errortext.Scope)], 2) {
		text := html.UnescapeString(tag.ReplaceAllString(string(match[1]), " "))
		text = strings.Join(strings.Fields(text), " ")
		if text != "" && (parts == nil || parts[0] != text) {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ": ")
}
