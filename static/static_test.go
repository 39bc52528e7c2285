package static

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyTheCurrentVersionIsCachedForGood(t *testing.T) {
	for _, c := range []struct {
		url, contentType string
		status           int
		immutable        bool
	}{
		{Styles.URL(), "text/css", http.StatusOK, true},
		{Script.URL(), "text/javascript", http.StatusOK, true},
		{Icon.URL(), "image/svg+xml", http.StatusOK, true},
		{"belfry.css?v=another", "text/css", http.StatusOK, false},
		{"static.go", "text/plain", http.StatusNotFound, false},
	} {
		w := httptest.NewRecorder()
		Handler().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/ops/static/"+c.url, nil))
		contentType := w.Header().Get("Content-Type")
		caching := w.Header().Get("Cache-Control")
		immutable := strings.Contains(caching, "immutable")
		if w.Code != c.status || w.Body.Len() == 0 || !strings.HasPrefix(contentType, c.contentType) || immutable != c.immutable {
			t.Errorf("%s: status %d, %d bytes, type %q, caching %q", c.url, w.Code, w.Body.Len(), contentType, caching)
		}
	}
}

func TestTheURLChangesWithTheContent(t *testing.T) {
	before := newFile("a.css", "", []byte("a{}"))
	after := newFile("a.css", "", []byte("b{}"))
	if before.URL() == after.URL() {
		t.Errorf("both versions are at %s", before.URL())
	}
}
