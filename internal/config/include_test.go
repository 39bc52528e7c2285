package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/crontab"
)

// tree holds the texts of files by their paths.
type tree map[string]string

// enter saves the files in a new folder, which becomes the current one. Its name would be a faulty pattern.
func (files tree) enter(t *testing.T) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "agency [1* ?")
	must(t, os.Mkdir(dir, 0o700))
	t.Chdir(dir)
	files.save(t)
	return dir
}

func (files tree) save(t *testing.T) {
	t.Helper()
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadFrom(t *testing.T, path string) *Config {
	t.Helper()
	c, err := Load(path)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func taskNames(c *Config) (names []string) {
	for _, t := range c.Tasks {
		names = append(names, t.Name)
	}
	return names
}

func oneTask(name string) string { return "tasks: {" + name + ": {command: x}}\n" }

func TestAnIncludedFileHasItsOwnFolderVariablesAndZone(t *testing.T) {
	t.Setenv("DB_PASSWORD", "of-the-environment")
	const shop = `
env_file: .env
sources: {%[1]s: "mysql://shop:${DB_PASSWORD}@db/shop", %[1]s_local: "sqlite:app.db"}
tasks:
  %[1]s.feed: {command: x, schedule: "@daily", env: {P: "${DB_PASSWORD}", S: "${SHARED}"}}
  %[1]s.clean: {command: x, dir: bin}
jobs:
  %[1]s.sync: {command: x, schedule: "@daily"}
`
	dir := tree{
		FileName: "include: [shops/*/tasks.yaml]\nenv_file: .env\ntimezone: Europe/Prague\n" +
			`tasks: {own: {command: x, env: {P: "${DB_PASSWORD}"}}}`,
		".env":               "SHARED=by-all",
		"shops/a/tasks.yaml": fmt.Sprintf(shop, "a") + "timezone: Asia/Tokyo",
		"shops/a/.env":       "DB_PASSWORD=of-shop-a",
		"shops/a/app.db":     "",
		"shops/b/tasks.yaml": fmt.Sprintf(shop, "b"),
		"shops/b/.env":       "DB_PASSWORD=of-shop-b",
	}.enter(t)
	c := loadFrom(t, filepath.Join(dir, FileName))

	equal(t, "tasks", []string{"own", "a.feed", "a.clean", "b.feed", "b.clean"}, taskNames(c))
	equal(t, "the main file's variables", map[string]string{"P": "of-the-environment"}, command(c, 0).Env)
	equal(t, "a's variables", map[string]string{"P": "of-shop-a", "S": "by-all"}, command(c, 1).Env)
	equal(t, "b's variables", map[string]string{"P": "of-shop-b", "S": "by-all"}, command(c, 3).Env)
	equal(t, "the default folder", filepath.Join(dir, "shops/a"), command(c, 1).Dir)
	equal(t, "dir", filepath.Join(dir, "shops/b/bin"), command(c, 4).Dir)
	must(t, c.Sources["a_local"].Ping(t.Context()))
	if err := c.Sources["b_local"].Ping(t.Context()); err == nil {
		t.Error("b has no app.db, and reached one")
	}
	zones := map[string]string{}
	for _, s := range c.Schedules {
		zones[s.Name] = s.Location.String()
	}
	equal(t, "zones", map[string]string{
		"a.feed": "Asia/Tokyo", "a.sync": "Asia/Tokyo", "b.feed": "Europe/Prague", "b.sync": "Europe/Prague",
	}, zones)
	for _, secret := range []string{"of-shop-a", "of-shop-b"} {
		if !slices.Contains(c.Secrets, secret) || !slices.Contains(command(c, 0).Hide, secret) {
			t.Errorf("%s is not kept secret", secret)
		}
	}
}

func TestAnyFileCanNameWhatAnotherDefines(t *testing.T) {
	tree{
		FileName: "include: [a.yaml, b.yaml]\ntasks: {own: {pool: b, after: a.sum}}",
		"a.yaml": "x-erp: &erp {service: b}\ntasks: {a.sum: {<<: *erp, source: b, sql: SELECT 1, after: b.import}}",
		"b.yaml": "sources: {b: 'sqlite:b.db'}\npools: {b: {command: x}}\nservices: {b: {rate: 1/s}}\n" + oneTask("b.import"),
	}.enter(t)
	c := loadFrom(t, FileName)
	equal(t, "after", [][]string{{"a.sum"}, {"b.import"}}, [][]string{c.Tasks[0].After, c.Tasks[1].After})
	equal(t, "service", "b", c.Tasks[1].Service)
}

func TestWhichFilesAreIncluded(t *testing.T) {
	const broken = "{"
	dir := tree{
		"shops/b.yaml": oneTask("b"), "shops/a.yaml": oneTask("a"), "shops/empty.yaml": "", "shops/notes.yaml": "# later\n",
		"shops/.a.yaml": oneTask("hidden"), "shops/a.yaml~": broken, "shops/#a.yaml#": broken, "shops/a.yaml.bak": broken,
		"shops/folder.yaml/c.yml": oneTask("c"), "old [2]/d.yaml": oneTask("d"),
	}.enter(t)
	must(t, os.Symlink("vera@host.1234", "shops/.#a.yaml"))
	must(t, os.Symlink("shops/a.yaml", "link.yaml"))
	for include, want := range map[string][]string{
		`shops/*.yaml`: {"a", "b"},
		`shops/*`:      {"a", "b"},
		`[shops/b.yaml, shops/*.yaml, link.yaml]`: {"b", "a"},
		`"*.yaml"`:                   {"a"},
		`belfry.yaml`:                nil,
		`shops/.a*`:                  {"hidden"},
		`shops/*/c.yml`:              {"c"},
		`old [2]/*.yaml`:             {"d"},
		`./shops/../shops/[a].yaml`:  {"a"},
		`"` + dir + `/shops/?.yaml"`: {"a", "b"},
		`[]`:                         nil,
		`nowhere/*.yaml`:             nil,
	} {
		tree{FileName: "include: " + include}.save(t)
		equal(t, include, want, taskNames(loadFrom(t, FileName)))
	}
}

func TestFaultsNameTheIncludedFile(t *testing.T) {
	const both = "include: [a.yaml, b.yaml]\n"
	half := "x-data: [" + strings.Repeat("1,", maxMarks/2) + "]"
	for want, files := range map[string]tree{
		"belfry.yaml:1: `include`: there is no b.yaml":        {FileName: both, "a.yaml": ""},
		"belfry.yaml:1: `include`: shops is a folder":         {FileName: "include: shops", "shops/a.yaml": ""},
		"belfry.yaml:1: `include`: ** is not supported":       {FileName: "include: shops/**/*.yaml"},
		"belfry.yaml:1: `include`: [a.yaml is not a pattern":  {FileName: "include: shops/[a.yaml"},
		"belfry.yaml:1: `include`: this is empty":             {FileName: "include: ''"},
		"belfry.yaml:1: `include`: /dev/null is not an ordin": {FileName: "include: /dev/null"},
		"b.yaml:2: the task `x` is already defined at a.yaml:1": {
			FileName: both, "a.yaml": oneTask("x"), "b.yaml": "\n" + oneTask("x"),
		},
		"a.yaml:1: the source `db` is already defined at belfry.yaml:2": {
			FileName: both + "sources: {db: 'sqlite:a'}", "a.yaml": "sources: {db: 'sqlite:a'}", "b.yaml": "",
		},
		"a.yaml:1: `include` goes in belfry.yaml, since includes do not nest": {FileName: both, "a.yaml": "include: b.yaml", "b.yaml": ""},
		"a.yaml:1: `listen` goes in belfry.yaml":                              {FileName: both, "a.yaml": "listen: :80", "b.yaml": ""},
		"a.yaml:1: `alerts` goes in belfry.yaml; `routes`":                    {FileName: both, "a.yaml": "alerts: {}", "b.yaml": ""},
		"a.yaml:1: unknown key `taks`; did you mean `tasks`?":                 {FileName: both, "a.yaml": "taks: {}", "b.yaml": ""},
		"b.yaml:1: the quote that opens": {
			FileName: both, "a.yaml": "tasks: {a: {command: x, after: b}}", "b.yaml": "tasks: 'b",
		},
		"b.yaml:1: `description`: the variable ONLY_A is not set": {
			FileName: both, "a.yaml": "env_file: a.env", "a.env": "ONLY_A=1",
			"b.yaml": "tasks: {b: {command: x, description: '${ONLY_A}'}}",
		},
		"belfry.yaml:2: `cron_token`: the variable ONLY_A is not set": {
			FileName: both + "cron_token: ${ONLY_A}", "a.yaml": "env_file: a.env", "a.env": "ONLY_A=1", "b.yaml": "",
		},
		"b.yaml is over the limit of 100,000": {FileName: both, "a.yaml": half, "b.yaml": half},
	} {
		t.Run(want, func(t *testing.T) {
			files.enter(t)
			if _, err := Load(FileName); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestABrokenLinkDoesNotDropAShopSilently(t *testing.T) {
	tree{FileName: "include: '*.yaml'"}.enter(t)
	must(t, os.Symlink("current/tasks.yaml", "a.yaml"))
	if _, err := Load(FileName); err == nil || !strings.Contains(err.Error(), "there is no a.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestAReloadFollowsAddedChangedAndRemovedFiles(t *testing.T) {
	tree{FileName: "include: shops/*.yaml", "shops/a.yaml": oneTask("a"), "shops/b.yaml": oneTask("b")}.enter(t)
	c := loadFrom(t, FileName)
	must(t, os.Remove("shops/a.yaml"))
	tree{"shops/b.yaml": oneTask("b") + "timezone: Asia/Tokyo", "shops/c.yaml": oneTask("c")}.save(t)
	next, err := c.Reload()
	must(t, err)
	equal(t, "tasks", []string{"b", "c"}, taskNames(next))
	equal(t, "b's zone", "Asia/Tokyo", next.Tasks[0].Location.String())
	equal(t, "keys that need a restart", 0, len(c.NeedsRestart(next)))
}

func TestCheckNamesTheIncludedFile(t *testing.T) {
	tree{
		FileName:       "include: [shops/*.yaml, shops/*.yml]\n" + oneTask("own"),
		"shops/a.yaml": "env_file: .env\nsources: {a: 'sqlite:no.db'}\npools: {a: {command: x}}\njobs: {a.sync: {command: x, dir: no}}",
		"shops/.env":   "HTTPS_PROXY=http://proxy.example.com",
	}.enter(t)
	var lines strings.Builder
	for _, f := range loadFrom(t, FileName).Check(t.Context()) {
		fmt.Fprintf(&lines, "%s %s\n", f.Level, f.Text)
	}
	report := lines.String()
	for _, want := range []string{
		"ok of those, shops/a.yaml has 0 tasks, 1 job type, 1 source",
		"error shops/a.yaml:2: source a: ",
		"advice shops/a.yaml:3: pool a: Nothing uses it",
		"error shops/a.yaml:4: job type a.sync: its dir",
		"advice task own: It has no stated frequency",
		"advice shops/a.yaml: HTTPS_PROXY in env_file",
		"advice belfry.yaml:1: `include` finds no file like shops/*.yml",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
}

func TestAnImportedCrontabCanBeIncluded(t *testing.T) {
	from := crontab.Source{Name: "crontab", Zone: "Asia/Tokyo", Home: func(string) string { return "/home/shop" }}
	imported, err := crontab.Import(strings.NewReader("PATH=/bin\n0 3 * * * php clean.php\n5 * * * * php feed.php\n"), from)
	must(t, err)
	tree{FileName: "include: shop.yaml", "shop.yaml": imported.Text}.enter(t)
	c := loadFrom(t, FileName)
	equal(t, "tasks", 2, len(c.Tasks))
	equal(t, "zone", "Asia/Tokyo", c.Tasks[0].Location.String())
}
