package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/playwright-community/playwright-go"
)

// missingPage is the one path whose 404 is no problem.
const missingPage = "/no-such-page"

var (
	errNoBrowser = errors.New("no browser; make test installs one")
	closeBrowser = func() error { return nil }
	expect       = playwright.NewPlaywrightAssertions(float64(patience.Milliseconds()))
)

// cached is the path of something that scripts/test has fetched.
func cached(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "belfry", name)
}

// sharedBrowser starts Chromium for the first test that wants it.
var sharedBrowser = sync.OnceValues(func() (playwright.Browser, error) {
	driver := cached("playwright-1.52.0")
	_, noDriver := os.Stat(driver)
	nodejs, noNodejs := exec.LookPath("node")
	chromium, noChromium := exec.LookPath(cmp.Or(os.Getenv("BELFRY_TEST_CHROMIUM"), "chromium"))
	if err := errors.Join(noDriver, noNodejs, noChromium); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoBrowser, err)
	}

	if err := os.Setenv("PLAYWRIGHT_NODEJS_PATH", nodejs); err != nil {
		return nil, err
	}
	pw, err := playwright.Run(&playwright.RunOptions{DriverDirectory: driver})
	if err != nil {
		return nil, err
	}
	closeBrowser = pw.Stop // the driver takes its browsers with it
	return pw.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath: &chromium,
		Args:           []string{"--disable-gpu", "--disable-quic"},
	})
})

// A tab is the dashboard in a browser with cookies of its own. Its methods
// find things as a person does, by role and text, and wait for them.
type tab struct {
	node *node
	page playwright.Page

	mu       sync.Mutex
	problems []string
	allowed  []string // addresses outside the node's URL that the browser may go to
}

// signIn opens the dashboard as admin.
func (n *node) signIn() *tab {
	n.t.Helper()
	b := n.newTab(playwright.BrowserNewPageOptions{})
	b.visit("/login")
	b.signIn()
	return b
}

// newTab opens an empty tab. The test fails if a page logs an error, throws
// one, or loads something from outside the node's URL.
func (n *node) newTab(options playwright.BrowserNewPageOptions) *tab {
	t := n.t
	t.Helper()
	browser, err := sharedBrowser()
	if errors.Is(err, errNoBrowser) {
		dbtest.Skip(t, err.Error())
	}
	check(t, err)
	page, err := browser.NewPage(options)
	check(t, err)
	page.SetDefaultTimeout(float64(patience.Milliseconds()))

	b := &tab{node: n, page: page}
	t.Cleanup(b.cleanUp)
	page.OnPageError(func(err error) { b.note("uncaught: " + err.Error()) })
	page.OnConsole(func(m playwright.ConsoleMessage) {
		if m.Type() == "error" && !strings.HasSuffix(m.Location().URL, missingPage) {
			b.note("console: " + m.Text() + " at " + m.Location().URL)
		}
	})
	page.OnRequest(func(r playwright.Request) {
		if !b.mayLoad(r.URL()) {
			b.note("a request to " + r.URL())
		}
	})
	return b
}

// signIn fills in the sign-in page, which must be open.
func (b *tab) signIn() {
	b.node.t.Helper()
	b.fill("Username", "admin")
	b.fill("Password", b.node.password)
	b.press("Sign in")
	check(b.node.t, expect.Locator(b.page.GetByRole("banner")).ToBeVisible())
}

func (b *tab) allow(address string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.allowed = append(b.allowed, address)
}

func (b *tab) mayLoad(url string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	isUnder := func(address string) bool { return strings.HasPrefix(url, address+"/") }
	return isUnder(b.node.url) || slices.ContainsFunc(b.allowed, isUnder)
}

func (b *tab) note(problem string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problems = append(b.problems, problem)
}

func (b *tab) cleanUp() {
	t := b.node.t
	b.mu.Lock()
	for _, problem := range b.problems {
		t.Errorf("in the browser: %s", problem)
	}
	b.mu.Unlock()
	if t.Failed() {
		outline, err := b.page.Locator("body").AriaSnapshot()
		t.Logf("the page at %s:\n%.6000s", b.page.URL(), outline)
		file := filepath.Join(t.ArtifactDir(), "page.png")
		_, shotErr := b.page.Screenshot(playwright.PageScreenshotOptions{Path: &file, FullPage: new(true)})
		if err := errors.Join(err, shotErr); err != nil {
			t.Log(err)
		}
	}
	check(t, b.page.Close())
}

func (b *tab) visit(path string) {
	b.node.t.Helper()
	resp, err := b.page.Goto(b.node.url + path)
	check(b.node.t, err)
	if !resp.Ok() {
		b.node.t.Fatalf("%s answered HTTP %d", path, resp.Status())
	}
}

func (b *tab) main() playwright.Locator { return b.page.GetByRole("main") }

// link finds the links in the page's main part whose name contains the text.
func (b *tab) link(text string) playwright.Locator {
	return b.main().GetByRole("link", playwright.LocatorGetByRoleOptions{Name: text})
}

// press presses the page's one button with this name.
func (b *tab) press(name string) {
	b.node.t.Helper()
	b.click(b.named("button", name))
}

// named finds what has this role and exactly this name.
func (b *tab) named(role playwright.AriaRole, name string) playwright.Locator {
	return b.page.GetByRole(role, playwright.PageGetByRoleOptions{Name: name, Exact: new(true)})
}

func (b *tab) fill(label, text string) {
	b.node.t.Helper()
	check(b.node.t, b.page.GetByLabel(label).Fill(text))
}

// evaluate runs JavaScript in the page, past its content security policy, and returns what it gives.
func evaluate[T any](b *tab, script string) (result T) {
	b.node.t.Helper()
	value, err := b.page.Evaluate(script)
	check(b.node.t, err)
	text, err := json.Marshal(value)
	check(b.node.t, err)
	check(b.node.t, json.Unmarshal(text, &result))
	return result
}

func (b *tab) click(target playwright.Locator) {
	b.node.t.Helper()
	check(b.node.t, target.Click())
}

// see waits until the page's main part shows each of the texts.
func (b *tab) see(texts ...string) {
	b.node.t.Helper()
	for _, text := range texts {
		visible := playwright.LocatorAssertionsToContainTextOptions{UseInnerText: new(true)}
		check(b.node.t, expect.Locator(b.main()).ToContainText(text, visible))
	}
}

// told waits until the page answers the last action with each of the texts.
func (b *tab) told(texts ...string) {
	b.node.t.Helper()
	for _, text := range texts {
		message := b.page.GetByRole("status").Filter(playwright.LocatorFilterOptions{HasText: text})
		check(b.node.t, expect.Locator(message).ToBeVisible())
	}
}

// seeRetryReport waits for the report of a retry of parked items. One that is
// slow to start, as on a busy machine, is answered with a link to follow.
func (b *tab) seeRetryReport(text string) {
	t := b.node.t
	t.Helper()
	onward := b.main().GetByRole("link", playwright.LocatorGetByRoleOptions{Name: regexp.MustCompile("^(See the runs|Follow the run)$")})
	check(t, expect.Locator(b.main().GetByText(text).Or(onward).First()).ToBeVisible())
	links, err := onward.Count()
	check(t, err)
	if links == 0 {
		return
	}
	b.click(onward)
	check(t, b.page.WaitForURL(regexp.MustCompile("/runs")))
	dbtest.Eventually(t, "the report "+text, func() bool {
		_, err := b.page.Reload() // without JavaScript the list stands still
		check(t, err)
		shown, err := b.main().InnerText()
		return err == nil && strings.Contains(shown, text)
	})
}

// bell finds the bell while it shows this many unread notifications.
func (b *tab) bell(unread int) playwright.Locator {
	name := "Notifications"
	if unread > 0 {
		name += fmt.Sprintf(", %d unread", unread)
	}
	return b.page.GetByRole("banner").GetByRole("link", playwright.LocatorGetByRoleOptions{Name: name, Exact: new(true)})
}

// openParked goes to a parked item's page by way of the list.
func (b *tab) openParked(itemID string) {
	b.node.t.Helper()
	b.visit("/parked")
	b.click(b.main().GetByRole("link", playwright.LocatorGetByRoleOptions{Name: itemID, Exact: new(true)}))
	b.see("Item " + itemID)
}
