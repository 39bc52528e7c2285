package e2e

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/playwright-community/playwright-go"
)

// screenshots is the folder for pictures of pages, if any are wanted.
var screenshots = os.Getenv("BELFRY_TEST_SCREENSHOTS")

const wide, narrow = 1280, 375

// A sweep is a tab that checks each page it comes to.
type sweep struct {
	*tab
	name    string
	audited map[string]bool   // the routes and the kinds of element that axe-core has seen
	texts   map[string]string // what the pages of each route said
}

// newSweep checks the sign-in page and signs in.
func (n *node) newSweep(name string) *sweep {
	n.t.Helper()
	axe := cached("axe-4.14.1/package/axe.min.js")
	if _, err := os.Stat(axe); err != nil {
		dbtest.Skip(n.t, "no axe-core; make test installs it")
	}
	w := &sweep{n.newTab(playwright.BrowserNewPageOptions{}), name, map[string]bool{}, map[string]string{}}
	for _, script := range []string{axe, "testdata/inspect.js"} {
		check(n.t, w.page.AddInitScript(playwright.Script{Path: &script}))
	}
	w.visit("/login")
	w.inspect()
	w.signIn()
	return w
}

var (
	recordID   = regexp.MustCompile(`/(\d+|\w+\.[\w.]+)$`) // or a name such as shop.feed
	notInNames = regexp.MustCompile(`\W+`)
)

func routeOf(path string) string { return recordID.ReplaceAllString(path, "/:id") }

// viewOf is the same for links that differ only in what they filter by, such as a calendar's endless months.
func viewOf(u *url.URL) string {
	query := u.Query()
	if len(query) == 0 {
		return u.Path
	}
	if tab := query.Get("status") + query.Get("state"); tab != "" && !query.Has("cause") {
		return routeOf(u.Path) + "?" + tab
	}
	return routeOf(u.Path) + "?" + strings.Join(slices.Sorted(maps.Keys(query)), "&")
}

// crawl checks every page that links lead to from the overview.
func (w *sweep) crawl() {
	w.node.t.Helper()
	seen := map[string]bool{"/": true}
	for paths := []string{"/"}; len(paths) > 0; paths = paths[1:] {
		w.visit(paths[0])
		for _, link := range w.inspect() {
			u, err := url.Parse(link)
			check(w.node.t, err)
			if strings.HasPrefix(link, w.node.url+"/") && !seen[viewOf(u)] {
				seen[viewOf(u)] = true
				paths = append(paths, u.RequestURI())
			}
		}
	}
}

// inspect checks the open page and returns its links. axe-core is slow, so it
// runs on the first page of a route and on those with a new kind of element.
func (w *sweep) inspect() []string {
	t := w.node.t
	t.Helper()
	check(t, w.page.WaitForLoadState())
	u, err := url.Parse(w.page.URL())
	check(t, err)
	report := func(what, script string) {
		t.Helper()
		for _, finding := range evaluate[[]string](w.tab, script) {
			t.Errorf("%s, %s: %s", u.RequestURI(), what, finding)
		}
	}

	page := evaluate[struct {
		Links, Parts []string
		Text         string
		Injected     int
	}](w.tab, "inspect.survey()")
	w.texts[routeOf(u.Path)] += page.Text
	if page.Injected > 0 {
		t.Errorf("%s shows data as markup", u.RequestURI())
	}
	known := len(w.audited)
	for _, part := range append(page.Parts, routeOf(u.Path)) {
		w.audited[part] = true
	}

	w.resize(narrow)
	report("too wide for 375 px", "inspect.overflows()")
	if len(w.audited) == known {
		return page.Links
	}
	file := filepath.Join(screenshots, w.name+notInNames.ReplaceAllString(viewOf(u), "-"))
	w.setTheme(playwright.ColorSchemeDark)
	report("dark and narrow", "inspect.violationsOfLook()")
	w.save(file + ".narrow-dark.png")
	w.resize(wide)
	w.save(file + ".wide-dark.png")
	w.setTheme(playwright.ColorSchemeLight)
	report("light and wide", "inspect.violations()")
	w.save(file + ".wide-light.png")
	w.resize(narrow)
	w.save(file + ".narrow-light.png")
	return page.Links
}

func (w *sweep) resize(width int) { check(w.node.t, w.page.SetViewportSize(width, 800)) }

func (w *sweep) setTheme(theme *playwright.ColorScheme) {
	check(w.node.t, w.page.EmulateMedia(playwright.PageEmulateMediaOptions{ColorScheme: theme}))
}

func (w *sweep) save(file string) {
	if screenshots != "" {
		_, err := w.page.Screenshot(playwright.PageScreenshotOptions{
			Path:       &file,
			FullPage:   new(true),
			Animations: playwright.ScreenshotAnimationsDisabled,
		})
		check(w.node.t, err)
	}
}

// saw checks that the pages of each route showed the texts.
func (w *sweep) saw(routes map[string][]string) {
	w.node.t.Helper()
	for route, texts := range routes {
		wantText(w.node.t, "the page "+route, w.texts[route], texts...)
	}
}
