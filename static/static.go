// Package static holds the dashboard's style sheet, script and icon.
//
// This package is not API: it changes whenever the dashboard does.
package static

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"net/http"
	"path"
	"slices"
	"time"
)

var (
	//go:embed css/tokens.css
	tokens []byte
	//go:embed css/layout.css
	layout []byte
	//go:embed css/controls.css
	controls []byte
	//go:embed css/components.css
	components []byte
	//go:embed css/pages.css
	pages []byte
	//go:embed css/jobs.css
	jobs []byte
	//go:embed css/dates.css
	dates []byte
	//go:embed css/chain.css
	chain []byte
	//go:embed css/overview.css
	overview []byte
	//go:embed css/timeline.css
	timeline []byte
	//go:embed calendar.js
	calendar []byte
	//go:embed refresh.js
	refresh []byte
	//go:embed output.js
	output []byte
	//go:embed controls.js
	controlScript []byte
	//go:embed icon.svg
	icon []byte
)

// The files that pages load.
var (
	Styles = newFile("belfry.css", "text/css; charset=utf-8",
		tokens, layout, controls, components, pages, jobs, dates, chain, timeline, overview)
	Script = newFile("belfry.js", "text/javascript; charset=utf-8", refresh, output, controlScript, calendar)
	Icon   = newFile("icon.svg", "image/svg+xml", icon)
)

// File is one file as a browser gets it.
type File struct {
	name, contentType, version string
	content                    []byte
}

func newFile(name, contentType string, parts ...[]byte) *File {
	content := slices.Concat(parts...)
	sum := sha256.Sum256(content)
	return &File{name: name, contentType: contentType, version: fmt.Sprintf("%x", sum[:6]), content: content}
}

// URL is the file's address relative to [Handler]. It changes with the content.
func (f *File) URL() string { return f.name + "?v=" + f.version }

// Handler serves the file named by the last part of the path, so it can be
// mounted anywhere without stripping a prefix.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, f := range []*File{Styles, Script, Icon} {
			if f.name == path.Base(r.URL.Path) {
				f.serve(w, r)
				return
			}
		}
		http.NotFound(w, r)
	})
}

func (f *File) serve(w http.ResponseWriter, r *http.Request) {
	// During an upgrade an old node may be asked for the new version. What it
	// answers must not be kept under that address.
	caching := "no-cache"
	if r.URL.Query().Get("v") == f.version {
		caching = "public, max-age=31536000, immutable"
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Content-Type", f.contentType)
	w.Header().Set("ETag", `"`+f.version+`"`)
	http.ServeContent(w, r, f.name, time.Time{}, bytes.NewReader(f.content))
}
