package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// newWordPress installs a blog on Debian's files, with the plugin in clients/php/tests/apps/wordpress.
func newWordPress(t *testing.T) phpApp {
	app := newPHPApp(t)
	core := cmp.Or(os.Getenv("BELFRY_TEST_WORDPRESS"), "/usr/share/wordpress")
	loader, err := os.ReadFile(filepath.Join(core, "wp-load.php"))
	if err != nil {
		dbtest.Skip(t, "no WordPress: run `make test`, or set BELFRY_TEST_WORDPRESS to its folder")
	}
	// WordPress looks for wp-config.php beside the real place of this file, so it cannot be a link.
	app.write("wp-load.php", string(loader))
	for _, name := range []string{"wp-settings.php", "wp-includes", "wp-admin"} {
		app.link(name, filepath.Join(core, name))
	}
	const fixture = "../clients/php/tests/apps/wordpress/"
	app.link("wp-config.php", fixture+"wp-config.php")
	app.link("wp-content/mu-plugins/shop.php", fixture+"plugin.php")
	app.link("blog.php", fixture+"blog.php")
	app.link("vendor/autoload.php", "../clients/php/tests/autoload.php")
	app.write(".env", "DATABASE_URL="+app.database+"\n")
	app.exec("CREATE TABLE shop_trace (id SERIAL, name TEXT, event TEXT)")

	app.script = "blog.php"
	app.run("install").want(t, 0)
	return app
}

// This test follows docs/wordpress.md.
func TestWordPressEventsRunInOneWorker(t *testing.T) {
	app := newWordPress(t)
	app.write("belfry-worker.php", recipe(t, "wordpress.md", "Worker::serve"))
	app.edit("belfry-worker.php", "/usr/share/wordpress", app.dir)
	app.configure(recipe(t, "wordpress.md", "belfry-worker.php"))
	app.edit("belfry.yaml", "schedule: ", "# schedule: ") // only the test starts runs
	n := app.serve()
	n.trigger("wordpress.cron").want(t, 200, "ok")

	// The worker has read the options by now, and must not go by what it remembers.
	app.run("schedule").want(t, 0)
	n.trigger("wordpress.cron").want(t, 200, "ok")

	app.wantFate(t, n, fate{"shop_remind", "completed", 1, "", "100% of Žofie's order, stdClass, Renamed"})
	app.wantFate(t, n, fate{"shop_hourly", "completed", 1, "", "ran"})
	app.wantFate(t, n, fate{"shop_broken", "failed", 1, "DomainException: no such order", ""})
	app.wantFate(t, n, fate{"publish_future_post", "completed", 1, "", ""})
	wantSet(t, "the scheduled post", app.column("SELECT post_status FROM wp_posts WHERE post_title = 'News'"), "publish")

	if upcoming := app.run("upcoming"); upcoming.stdout != "shop_hourly in 1 hour\n" {
		t.Errorf("the plugin's events that are left:\n%s%s", upcoming.stdout, upcoming.stderr)
	}
	wantSet(t, "boots", app.trace("boot"), "worker")
}
