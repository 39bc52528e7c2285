package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/web"
)

const (
	// noticeable is the least that a time counts as, in milliseconds.
	noticeable   = 10
	pageRequests = 5
	pagesShown   = 10
)

// A site is a filled shop with its dashboard open.
type site struct {
	url    string
	client *http.Client
	// fields puts into a path what differs between sites.
	fields *strings.Replacer
}

type pageTimes struct {
	path         string
	large, small float64
}

func (p pageTimes) ratio() float64 { return max(p.large, noticeable) / max(p.small, noticeable) }

// slowestPage is the ratio of the route that suffers most from a large database.
func slowestPage(ctx context.Context, s settings, e engine) (float64, error) {
	return withSite(ctx, s, e, 1, 1, func(small site) (float64, error) {
		return withSite(ctx, s, e, s.size(1000), s.size(100), func(large site) (float64, error) {
			pages, err := timePages(ctx, slices.Concat(routes(), itemRoutes()), large, small)
			if err != nil {
				return 0, err
			}
			searches, err := timePages(ctx, append(searchRoutes, "/search?q=nowhere"), large, small)
			if err != nil {
				return 0, err
			}
			fmt.Fprintf(s.out, "  the slowest of %d routes, and then the searches, which are bounded and not counted:\n", len(pages))
			for _, p := range slices.Concat(pages[:pagesShown], searches) {
				fmt.Fprintf(s.out, "  %7.1f ms against %5.1f ms  %s\n", p.large, p.small, p.path)
			}
			return pages[0].ratio(), nil
		})
	})
}

// timePages returns the median times of each path, worst ratio first.
func timePages(ctx context.Context, paths []string, large, small site) ([]pageTimes, error) {
	var pages []pageTimes
	for _, path := range paths {
		var times [2][]float64
		for range pageRequests {
			for i, site := range []site{large, small} {
				start := time.Now()
				if _, err := fetch(ctx, site.client, http.MethodGet, site.url+site.fields.Replace(path), ""); err != nil {
					return nil, err
				}
				times[i] = append(times[i], millis(time.Since(start)))
			}
		}
		pages = append(pages, pageTimes{path, median(times[0]), median(times[1])})
	}
	slices.SortFunc(pages, func(a, b pageTimes) int {
		return cmp.Or(cmp.Compare(b.ratio(), a.ratio()), cmp.Compare(b.large, a.large))
	})
	return pages, nil
}

// withSite serves so many thousands of runs, with their attempts, and of jobs, and of parked items.
func withSite(ctx context.Context, s settings, e engine, thousands, parked int, use func(site) (float64, error)) (_ float64, err error) {
	shop, err := openShop(ctx, s, e)
	if err != nil {
		return 0, err
	}
	defer shop.close(&err)
	start := time.Now()
	err = shop.fillAll(
		func() error { return shop.fillRuns(ctx, thousands, "started_at") },
		func() error { return shop.fillAttempts(ctx, thousands) },
		func() error { return shop.fillJobs(ctx, thousands) },
		func() error { return shop.fillParked(ctx, parked) })
	if err != nil {
		return 0, err
	}
	if err := shop.checkAttempts(ctx, thousands); err != nil {
		return 0, err
	}
	fmt.Fprintf(s.out, "  %s: %d runs and as many jobs, with %d item attempts, filled in %.0f s\n",
		e.name, thousands*seed, thousands*seed*attemptsPerRun, time.Since(start).Seconds())
	oldestItem, err := shop.Failures.Get(ctx, 1)
	if err != nil {
		return 0, err
	}
	items, err := shop.Failures.List(ctx, failure.Filter{}, 0, 1)
	if err != nil {
		return 0, err
	}
	oldestJob, err := shop.Jobs.Get(ctx, 1)
	if err != nil {
		return 0, err
	}
	handler, err := web.New(ctx, shop.Runner, web.Options{APIToken: token, AdminPassword: token})
	if err != nil {
		return 0, err
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	client := server.Client()
	client.Jar, _ = cookiejar.New(nil) // it has no way to fail
	if _, err := fetch(ctx, client, http.MethodPost, server.URL+"/login", "username=admin&password="+token); err != nil {
		return 0, err
	}
	// A page that led to the sign-in would be quick.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return use(site{server.URL, client, strings.NewReplacer(
		"MIDDLE_ORDER", middleOrder(thousands),
		"MIDDLE_ITEM", fmt.Sprint(parked*seed/2), "MIDDLE", fmt.Sprint(thousands*seed/2),
		"RARE_CAUSE", oldestItem.Cause, "ITEM_CAUSE", items[0].Cause, "JOB_CAUSE", oldestJob.Cause,
	)})
}
