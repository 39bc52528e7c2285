package action

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/redact"
)

var (
	credentialName = regexp.MustCompile(`(?i)token|key|secret|pass|pwd|auth|sig|hash|cookie|session|credential`)
	longWord       = regexp.MustCompile(`[A-Za-z0-9]{16,}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
)

// looksRandom tells a key or a UUID from words such as application/json.
func looksRandom(s string) bool {
	return strings.ContainsAny(longWord.FindString(s), "0123456789")
}

// Secrets returns the values to keep out of pages and logs: the URL's password,
// the query values and headers whose name or form marks them as
// credentials, and path segments that look random, as a chat webhook's do.
func (h HTTP) Secrets() []string {
	origin, path, query := splitURL(h.URL)
	var found []string
	if u, err := url.Parse(origin); err == nil && u.User != nil {
		password, _ := u.User.Password()
		found = append(found, password, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
		if password == "" {
			found = append(found, u.User.Username())
		}
	}
	for segment := range strings.SplitSeq(path, "/") {
		if looksRandom(segment) {
			found = append(found, segment)
		}
	}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			name = ""
			value = pair
		}
		if (credentialName.MatchString(name) || looksRandom(value)) && !urlPlaceholder.MatchString(value) {
			unescaped, _ := url.QueryUnescape(value)
			found = append(found, value, unescaped)
		}
	}
	for name, value := range h.Headers {
		if credentialName.MatchString(name) || looksRandom(value) {
			found = append(found, headerSecrets(name, strings.TrimSpace(value))...)
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(s string) bool { return s == "" })
}

// headerSecrets adds the parts of a value that a server might repeat alone.
func headerSecrets(name, value string) []string {
	found := []string{value}
	if !strings.EqualFold(name, "Cookie") {
		_, afterScheme, _ := strings.Cut(value, " ")
		return append(found, strings.TrimSpace(afterScheme))
	}
	for cookie := range strings.SplitSeq(value, ";") {
		name, value, _ := strings.Cut(cookie, "=")
		if credentialName.MatchString(name) || looksRandom(value) {
			found = append(found, value)
		}
	}
	return found
}

// String returns the method and the URL, with no user, no password, no path
// segment that looks random and no query value but placeholders.
func (h HTTP) String() string {
	if _, err := expandURL(h.URL, func(string) (string, bool) { return "1", true }); err != nil {
		return h.method() + " (not a valid URL)"
	}
	origin, path, query := splitURL(h.URL)
	if at := strings.LastIndexByte(origin, '@'); at >= 0 {
		scheme, _, _ := strings.Cut(origin, "://")
		origin = scheme + "://" + origin[at+1:]
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if looksRandom(segment) {
			segments[i] = redact.Mark
		}
	}
	shown := h.method() + " " + origin + strings.Join(segments, "/")
	if query == "" {
		return shown
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			pairs[i] = redact.Mark
		} else if urlPlaceholder.FindString(value) != value {
			pairs[i] = name + "=" + redact.Mark
		}
	}
	return shown + "?" + strings.Join(pairs, "&")
}
