package config

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner"
)

const (
	underATask    = "under a task, indented below its name in `tasks:`"
	underAJobType = "under a job type, indented below its name in `jobs:`"
)

var notSettings = map[string]string{
	"command": underATask, "http": underATask, "sql": underATask, "items": underATask,
	"timeout": underATask, "lock_ttl": underATask, "on_lock_error": underATask,
	"schedule": underATask, "catch_up": underATask, "retries": underATask,
	"expect": underATask, "grace": underATask, "alert_after": underATask, "once_per_date": underATask, "dates": underATask,
	"runs_on": underATask + "; a node has `labels`",
	"webhook": underAlerts, "email": underAlerts, "heartbeat": underAlerts, "mute": underAlerts, "routes": underAlerts,
	"priority": underAJobType, "max_attempts": underAJobType,
	"issuer": underOIDC, "client_id": underOIDC, "client_secret": underOIDC, "roles": underOIDC,
	"service": underATask,
	"size":    underAPool, "max_jobs": underAPool, "max_memory": underAPool,
}

// settings reads the top level of the main file, and then the files that it includes.
func (r *reader) settings(root value) {
	c := r.config
	var (
		database, listen, labels value
		passwords, oidcPasswords value
		own                      sections
		includedPaths            []string
	)
	table := []field{
		{"env_file", value.envFile},
		{"include", into(&includedPaths, value.include)},
		{"database", keep(&database)},
		{"environment", into(&c.Environment, value.environment)},
		{"listen", keep(&listen)},
		{"labels", keep(&labels)},
		{"base_url", into(&c.BaseURL, value.baseURL)},
		{"trusted_proxies", r.trustedProxies},
		{"timezone", into(&c.Location, value.location)},
		{"cron_token", into(&c.CronToken, value.token)},
		{"api_token", into(&c.APIToken, value.token)},
		{"oidc", into(&oidcPasswords, r.oidc)},
		{"passwords", keep(&passwords)},
		{"viewers_see_errors", into(&c.HideErrorsFromViewers, value.isOff)},
		{"workers", into(&c.Workers, value.workers)},
		{"max_connections", into(&c.MaxConnections, value.maxConnections)},
		{"retention", into(&c.Retention, value.duration)},
		{"node_timeout", into(&c.NodeTimeout, value.duration)},
		{"on_cut_off", into(&c.OnCutOff, choice(runner.CutOffAuto, runner.CutOffStop, runner.CutOffContinue))},
		{"shutdown_timeout", into(&c.ShutdownTimeout, value.duration)},
		{"alerts", r.alerts},
	}
	root.fields(append(table, own.fields()...), notSettings)

	c.Database = cmp.Or(root.override("BELFRY_DATABASE", database).address(), db.Resolve("sqlite:belfry.db", root.file.dir))
	if v := root.override("BELFRY_LISTEN", listen); v.given() {
		c.Listen = v.listen()
	}
	c.Labels = root.override("BELFRY_LABELS", labels).labels()
	r.passwords(passwords, oidcPasswords)
	c.AdminPassword, _ = root.lookup("BELFRY_ADMIN_PASSWORD")
	r.hide(c.AdminPassword)
	// Without a file that cannot be parsed, all that names its entries would be blamed as well.
	if included, parsed := r.readIncluded(includedPaths, table); parsed {
		r.define(append([]sections{own}, included...))
	}
}

const maxWorkers = 10_000

func (v value) workers() int {
	return cmp.Or(v.within(0, maxWorkers, "a number of jobs at a time; write 1 to 10000, or 0 for none"), runner.NoWorkers)
}

// mostConnections is the highest limit that a MySQL server can have.
const mostConnections = 100_000

func (v value) maxConnections() int {
	want := fmt.Sprintf("a number of connections to each MySQL server; write %d to %d", db.MinConnections, mostConnections)
	return v.within(db.MinConnections, mostConnections, want)
}

func (c *Config) bound() db.Bound {
	return db.Bound{Max: c.MaxConnections, Workers: max(cmp.Or(c.Workers, runner.DefaultWorkers), 0)}
}

// OpenDatabase connects to the database within max_connections, for a command that is no node.
func (c *Config) OpenDatabase(ctx context.Context) (*db.DB, error) {
	return db.Open(ctx, c.Database, db.Options{Bound: c.bound()})
}

// override returns the variable called name, if it is set, and otherwise setting.
func (v value) override(name string, setting value) value {
	text, _ := v.lookup(name)
	if text == "" {
		return setting
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ReplaceAll(text, "${", "$${")}
	return v.child(name, node, 0)
}

// address reads a database's address. It is empty when absent or faulty.
func (v value) address() string {
	if !v.given() {
		return ""
	}
	address, ok := v.tryText()
	if !ok {
		return ""
	}
	address = db.Resolve(strings.TrimSpace(address), v.file.dir)
	parsed, err := db.ParseAddress(address)
	if err != nil {
		v.fail("%v", err)
		return ""
	}
	v.r.hide(parsed.Password())
	return address
}

// token refuses $NAME, which as plain text would be a token that anyone can guess.
func (v value) token() string {
	if bareReference.MatchString(v.node.Value) {
		v.fail("only ${NAME} is replaced; put braces around the variable's name")
	}
	token := strings.TrimSpace(v.text())
	v.r.hide(token)
	return token
}

func (v value) environment() string {
	return convert(v, "the name of an environment; write a word such as production or staging", func(s string) (string, bool) {
		name := strings.ToLower(s)
		return name, naming.Check(name) == nil
	})
}

func (v value) listen() string {
	return convert(v, "a host and port; write 127.0.0.1:8080, or :8080 for every interface", func(s string) (string, bool) {
		_, port, splitErr := net.SplitHostPort(s)
		_, portErr := strconv.ParseUint(port, 10, 16)
		return s, splitErr == nil && portErr == nil
	})
}

func (v value) baseURL() string {
	text, ok := v.tryText()
	text = strings.TrimSpace(text)
	if !ok || text == "" {
		return ""
	}
	if u, err := url.Parse(text); err != nil || !isWeb(u) || u.User != nil || strings.ContainsAny(text, "?#") {
		v.fail("write the address at which browsers reach Belfry, such as https://ops.example.com/belfry")
	}
	return strings.TrimRight(text, "/")
}

func isWeb(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func (r *reader) trustedProxies(v value) {
	for _, member := range v.list() {
		prefix := convert(member, "an address or a range; write 127.0.0.1 or 10.0.0.0/8", func(s string) (netip.Prefix, bool) {
			if addr, err := netip.ParseAddr(s); err == nil {
				return netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen()), true
			}
			prefix, err := netip.ParsePrefix(s)
			return prefix.Masked(), err == nil
		})
		r.config.TrustedProxies = append(r.config.TrustedProxies, prefix)
	}
}
