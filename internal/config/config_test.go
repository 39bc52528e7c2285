package config

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/belfry-cron/belfry/runner/action"
)

// write saves pairs of name and text in a new folder, and returns the path of its belfry.yaml.
func write(t *testing.T, text string, others ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(append(others, FileName, text), 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, FileName)
}

func mustLoad(t *testing.T, text string, others ...string) *Config {
	t.Helper()
	c, err := Load(write(t, text, others...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func equal[T any](t *testing.T, what string, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func command(c *Config, i int) action.Command { return c.Tasks[i].Action.(action.Command) }

const everyKey = `
database: mysql://belfry:${DB_PASSWORD}@db/belfry
listen: :9000
base_url: https://ops.example.com/belfry/
trusted_proxies: [127.0.0.1, 10.1.2.3/8]
env_file: .env
timezone: Europe/Prague
cron_token: ${CRON_TOKEN}
api_token: api-in-the-file
retention: 30d
node_timeout: 90s
shutdown_timeout: 1d12h
tasks:
  feed:
    description: Costs $${FIVE}.
    command: echo ${HOME}
    shell: bash -e
    dir: app
    stdin: ${AS_IT_IS}
    env: {MODE: "${MODE}"}
    timeout: none
    timezone: Asia/Tokyo
    lock: feeds
    lock_ttl: 2m
    on_lock_error: skip
    app_lock: {source: shop, name: Shop.Feeds}
    at_most_once_per: 20h
  expire:
    source: shop
    params:
      days: {default: 30, pattern: "[1-9]|[1-9][0-9]"}
    max_batches: 3
    time_budget: 5m
    items:
      select: SELECT id FROM orders WHERE day < :date AND age > :days limit :limit; -- oldest first
      batch: 50
      concurrency: 4
      timeout: 30s
      backoff: [5s, 1h]
      exhausted_after: 2
      done: UPDATE orders SET done = :date WHERE id = :item_id
      link: https://shop.example.com/admin/{item_id}
    http:
      url: https://shop.example.com/{item_id}/{days}?token=url-secret&lang=${MODE}
      method: put
      headers: {Authorization: Bearer header-secret, Accept: application/json}
sources:
  shop: mysql://shop:source-secret@db/shop
`

func TestEveryKey(t *testing.T) {
	t.Setenv("CRON_TOKEN", "cron-from-environment")
	c := mustLoad(t, everyKey, ".env", "DB_PASSWORD=db-secret\nCRON_TOKEN=loses\nMODE=fast\nBELFRY_ADMIN_PASSWORD=admin-secret")
	dir := filepath.Dir(c.Path)

	equal(t, "settings",
		[]string{"mysql://belfry:db-secret@db/belfry", ":9000", "https://ops.example.com/belfry",
			"cron-from-environment", "api-in-the-file", "admin-secret"},
		[]string{c.Database, c.Listen, c.BaseURL, c.CronToken, c.APIToken, c.AdminPassword})
	equal(t, "proxies", []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("10.0.0.0/8")},
		c.TrustedProxies, cmpopts.EquateComparable(netip.Prefix{}))

	feed, expire := c.Tasks[0], c.Tasks[1]
	equal(t, "durations",
		[]time.Duration{720 * time.Hour, 90 * time.Second, 36 * time.Hour, action.NoTimeout,
			2 * time.Minute, 20 * time.Hour, 5 * time.Minute, 30 * time.Second},
		[]time.Duration{c.Retention, c.NodeTimeout, c.ShutdownTimeout, feed.Timeout,
			feed.LockTTL, feed.AtMostOncePer, expire.TimeBudget, expire.Items.Timeout})
	equal(t, "task texts",
		[]string{"Costs ${FIVE}.", "feeds", "Shop.Feeds", "Asia/Tokyo", "Europe/Prague",
			"30", "https://shop.example.com/admin/{item_id}"},
		[]string{feed.Description, feed.Lock, feed.AppLock.Name, feed.Location.String(), expire.Location.String(),
			expire.Params["days"].Default, expire.Items.Link})
	equal(t, "counts", []int{3, 50, 4, 2},
		[]int{expire.MaxBatches, expire.Items.Batch, expire.Items.Concurrency, expire.Items.ExhaustedAfter})
	equal(t, "backoff", []time.Duration{5 * time.Second, time.Hour}, expire.Items.Backoff)
	equal(t, "done", []string{"UPDATE orders SET done = :date WHERE id = :item_id"}, expire.Items.Done.(action.SQL).Statements)
	equal(t, "on_lock_error", true, feed.SkipOnLockError)

	own := []string{"cron-from-environment", "api-in-the-file", "db-secret", "admin-secret", "source-secret"}
	equal(t, "command", action.Command{
		Script: "echo ${HOME}", Shell: "bash -e", Dir: filepath.Join(dir, "app"),
		Stdin: "${AS_IT_IS}", Env: map[string]string{"MODE": "fast"}, Hide: own,
	}, command(c, 0))
	equal(t, "http", action.HTTP{
		URL: "https://shop.example.com/{item_id}/{days}?token=url-secret&lang=fast", Method: "PUT",
		Headers: map[string]string{"Authorization": "Bearer header-secret", "Accept": "application/json"},
	}, expire.Action.(action.HTTP))
	secrets := slices.Concat(own, []string{"url-secret", "header-secret", "Bearer header-secret"})
	equal(t, "secrets", secrets, c.Secrets, cmpopts.SortSlices(strings.Compare))
}

func TestAFileWithNoKeysGivesTheDefaults(t *testing.T) {
	for _, text := range []string{
		"", "\n\n", "# nothing yet", "\ufeff", "---\n", "tasks:\nsources:\ncron_token:\n", "cron_token: null",
	} {
		c := mustLoad(t, text)
		equal(t, text, []string{"sqlite:" + filepath.Join(filepath.Dir(c.Path), "belfry.db"), "127.0.0.1:8080", "UTC", ""},
			[]string{c.Database, c.Listen, c.Location.String(), c.CronToken})
	}
}

func TestTheEnvironmentWins(t *testing.T) {
	t.Setenv("BELFRY_DATABASE", "sqlite:/var/${x}.db")
	t.Setenv("BELFRY_CONFIG", write(t, "database: ${NOT_SET}\nlisten: :1\nenv_file: .env", ".env", "BELFRY_LISTEN=:2"))
	c, err := Load("")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "database and listen", []string{"sqlite:/var/${x}.db", ":2"}, []string{c.Database, c.Listen})
}

func TestScalarsKeepTheirText(t *testing.T) {
	for _, text := range []string{
		"007", "1.10", "no", "On", "0x1F", "1e3", "1_000", "2026-01-02", "12:30", "null", "~", ".inf", "+420",
	} {
		c := mustLoad(t, "tasks:\n  a:\n    command: true\n    params:\n      p: "+text+"\n    env:\n      E: "+text)
		equal(t, "param, env and command", []string{text, text, "true"},
			[]string{c.Tasks[0].Params["p"].Default, command(c, 0).Env["E"], command(c, 0).Script})
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	const clean = "tasks:\n  a:\n    description: žluť\n    command: |\n      echo one\n\n      echo two\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":              "\ufeff" + clean,
		"no final newline": strings.TrimSuffix(clean, "\n"),
		"document marks":   "---\n" + clean + "---\n",
		"UTF-16":           utf16,
	} {
		c := mustLoad(t, text)
		equal(t, name, []string{"žluť", "echo one\n\necho two\n"}, []string{c.Tasks[0].Description, command(c, 0).Script})
	}
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	c := mustLoad(t, `
x-slow: &slow {timeout: 2h, lock: slow}
tasks:
  a: &a
    timeout: 5m
    <<: *slow
    command: &script echo a
  b:
    <<: [{lock: first}, *a]
    description: *script
`)
	for i, lock := range []string{"slow", "first"} {
		equal(t, "lock, timeout and command", []string{lock, "5m0s", "echo a"},
			[]string{c.Tasks[i].Lock, c.Tasks[i].Timeout.String(), command(c, i).Script})
	}
	equal(t, "alias", "echo a", c.Tasks[1].Description)
}

func TestReloadKeepsOldSourcesOpen(t *testing.T) {
	c := mustLoad(t, "sources: {same: 'sqlite:a.db', moved: 'sqlite:a.db'}", "a.db", "")
	const changed = "listen: :1\nsources: {same: 'sqlite:a.db', moved: 'sqlite:b.db'}"
	if err := os.WriteFile(c.Path, []byte(changed), 0o600); err != nil {
		t.Fatal(err)
	}
	next, err := c.Reload()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "shared sources", []bool{true, false},
		[]bool{c.Sources["same"] == next.Sources["same"], c.Sources["moved"] == next.Sources["moved"]})
	equal(t, "needs a restart", []string{"listen"}, c.NeedsRestart(next))
	if err := c.Sources["moved"].Ping(t.Context()); err != nil {
		t.Errorf("the source of a live run: %v", err)
	}
}
