package e2e

import (
	"net/url"
	"strings"
	"testing"
)

// This test follows "The package" in docs/php.md.
func TestPHPWorkerRunsAJobFromItsInbox(t *testing.T) {
	app := newPHPApp(t)
	app.link("vendor/autoload.php", "../clients/php/tests/autoload.php")
	address, err := url.Parse(app.database)
	check(t, err)
	password, _ := address.User.Password()
	app.setenv("DSN", "mysql:host="+address.Hostname()+";port="+address.Port()+";dbname="+strings.TrimPrefix(address.Path, "/"))
	app.write("db.php", `<?php return new PDO(getenv('DSN'), '`+address.User.Username()+`', '`+password+`');`)
	app.exec("CREATE TABLE orders (id INT PRIMARY KEY, paid_at DATETIME, receipt_at DATETIME)")
	app.exec("INSERT INTO orders (id) VALUES (7)")
	app.write("worker.php", recipe(t, "php.md", "Worker::serve"))
	const start = "<?php require 'vendor/autoload.php'; $db = require 'db.php';\n"
	app.write("pay.php", start+recipe(t, "php.md", "new Belfry\\Inbox"))
	app.configure(recipe(t, "php.md", "worker.php"))

	app.script = "pay.php"
	app.run().want(t, 0)
	n := app.serve()

	if j := n.awaitNamed("Order 7", labelledJob.hasEnded); j.Status != "completed" {
		t.Errorf("the job is %s: %s", j.Status, j.LastError)
	}
	wantSet(t, "orders with a receipt", app.column("SELECT id FROM orders WHERE receipt_at IS NOT NULL"), "7")

	j := n.awaitJobEnd(app.enqueue("receipt.send", `{"order":8}`))
	if j.Status != "failed" || j.Attempts != 1 || j.LastError != "there is no order 8" {
		t.Errorf("the job of a missing order is %s after %d attempts: %s", j.Status, j.Attempts, j.LastError)
	}
}
