package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/web"
)

// The dashboard is mounted at /belfry in the host's own server, and its first user signs in.
func ExampleNew() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "belfry")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	r, err := runner.Open(ctx, runner.Options{Database: "sqlite:" + filepath.Join(dir, "app.db")})
	if err != nil {
		panic(err)
	}
	defer r.Close()

	mux := http.NewServeMux()
	host := httptest.NewServer(mux)
	defer host.Close()

	dashboard, err := web.New(ctx, r, web.Options{BaseURL: host.URL + "/belfry", AdminPassword: "from your secrets"})
	if err != nil {
		panic(err)
	}
	mux.Handle("/belfry/", dashboard)

	jar, err := cookiejar.New(nil)
	if err != nil {
		panic(err)
	}
	browser := &http.Client{Jar: jar}
	page, err := browser.Get(host.URL + "/belfry/tasks")
	if err != nil {
		panic(err)
	}
	defer page.Body.Close()
	fmt.Println(page.Status, page.Request.URL.Path)

	page, err = browser.PostForm(page.Request.URL.String(), url.Values{"username": {"admin"}, "password": {"from your secrets"}})
	if err != nil {
		panic(err)
	}
	defer page.Body.Close()
	fmt.Println(page.Status, page.Request.URL.Path)
	// Output:
	// 200 OK /belfry/login
	// 200 OK /belfry/tasks
}
