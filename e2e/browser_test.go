package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/playwright-community/playwright-go"
)

var (
	errNoBrowser = errors.New("no browser; make test installs one")
	closeBrowser = func() error { return nil }
	expect       = playwright.NewPlaywrightAssertions(float64(patience.Milliseconds()))
)

// sharedBrowser starts Chromium for the first test that wants it.
var sharedBrowser = sync.OnceValues(func() (playwright.Browser, error) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	driver := filepath.Join(cache, "belfry", "playwright-1.52.0") // scripts/test puts it there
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
}

// signIn opens the dashboard as admin. The test fails if a page logs an error,
// throws one, or loads something from another host.
func (n *node) signIn() *tab {
	t := n.t
	t.Helper()
	browser, err := sharedBrowser()
	if errors.Is(err, errNoBrowser) {
		dbtest.Skip(t, err.Error())
	}
	check(t, err)
	page, err := browser.NewPage()
	check(t, err)
	page.SetDefaultTimeout(float64(patience.Milliseconds()))

	b := &tab{node: n, page: page}
	t.Cleanup(b.cleanUp)
	page.OnPageError(func(err error) { b.note("uncaught: " + err.Error()) })
	page.OnConsole(func(m playwright.ConsoleMessage) {
		if m.Type() == "error" {
			b.note("console: " + m.Text() + " at " + m.Location().URL)
		}
	})
	page.OnRequest(func(r playwright.Request) {
		if !strings.HasPrefix(r.URL(), n.url+"/") {
			b.note("a request to " + r.URL())
		}
	})

	b.visit("/login")
	check(t, page.GetByLabel("Username").Fill("admin"))
	check(t, page.GetByLabel("Password").Fill(n.password))
	b.press("Sign in")
	check(t, expect.Page(page).Not().ToHaveURL(n.url+"/login"))
	return b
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
	b.click(b.page.GetByRole("button", playwright.PageGetByRoleOptions{Name: name, Exact: new(true)}))
}

func (b *tab) click(target playwright.Locator) {
	b.node.t.Helper()
	check(b.node.t, target.Click())
}

// see waits until the page's main part shows each of the texts.
func (b *tab) see(texts ...string) {
	b.node.t.Helper()
	for _, text := range texts {
		check(b.node.t, expect.Locator(b.main()).ToContainText(text, playwright.LocatorAssertionsToContainTextOptions{UseInnerText: new(true)}))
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
