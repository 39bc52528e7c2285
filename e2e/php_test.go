package e2e

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// These tests follow docs/php.md, one section each.

// A phpShop is a copy of examples/php with a database of its own.
type phpShop struct {
	*site
	shop
}

func newPHPShop(t *testing.T) phpShop {
	t.Parallel()
	if exec.Command("php", "--ri", "pdo_mysql").Run() != nil {
		dbtest.Skip(t, "no PHP with pdo_mysql: apt-get install php-cli php-mysql")
	}
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	check(t, os.CopyFS(s.dir, os.DirFS("../examples/php")))
	check(t, os.RemoveAll(s.path("erp"))) // left by whoever tried the example in place
	check(t, os.RemoveAll(s.path("feed.json")))
	s.setenv("DATABASE_URL", s.database)
	s.configure(strings.Join(s.lines("belfry.yaml"), "\n"))
	// Only the test starts runs.
	s.edit("belfry.yaml", "schedule:", "# schedule:")

	app := openShop(t, s.database)
	for statement := range strings.SplitSeq(strings.TrimSuffix(strings.Join(s.lines("schema.sql"), "\n"), ";"), ";") {
		app.exec(statement)
	}
	return phpShop{s, app}
}

func (s *site) php(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "php", args...)
	cmd.Dir = s.dir
	cmd.Env = s.env
	return cmd
}

func TestPHPItemHandlerParksOrders(t *testing.T) {
	p := newPHPShop(t)
	p.edit("belfry.yaml", "    items:\n", "    items:\n      backoff: 1ms\n")
	n := p.serve()

	n.trigger("order.export").want(t, 200, "ok")
	n.wantParked("1 permanent", "2 waiting")
	var errs []string
	for _, item := range list[struct {
		LastError string `json:"last_error"`
	}](n, "/parked") {
		errs = append(errs, item.LastError)
	}
	wantSet(t, "errors", errs, "order 1 has no valid e-mail address", "the folder erp/ is not mounted")

	check(t, os.Mkdir(p.path("erp"), 0o700))
	dbtest.Eventually(t, "order 2 to be due", func() bool { return n.parked()["2"].isDue() })
	n.trigger("order.export").want(t, 200, "ok")
	n.wantParked("1 permanent")
	if attempts := n.parked()["1"].Attempts; attempts != 1 {
		t.Errorf("order 1 was tried %d times, want once", attempts)
	}
	wantSet(t, "the ERP's file", p.lines("erp/order-2.json"), `{"id":2,"email":"buyer2@example.com","total_cents":2400}`)
	wantSet(t, "exported orders", p.column("SELECT id FROM orders WHERE exported_at IS NOT NULL"), "2")
}

func TestPHPEnqueuesInAPDOTransaction(t *testing.T) {
	p := newPHPShop(t)
	p.belfry("migrate").want(t, 0)
	pay := func(order, reference string, code int, says string) {
		t.Helper()
		cmd := p.php(t.Context(), "bin/pay-order.php", order, reference)
		out, _ := cmd.CombinedOutput()
		exit{code: cmd.ProcessState.ExitCode(), stdout: string(out)}.want(t, code, says)
	}

	pay("3", "PAY-1", 0, "Order 3 is paid.")
	pay("4", "PAY-1", 1, "Duplicate entry") // fails after its job was inserted
	wantSet(t, "the inbox", p.column("SELECT payload FROM belfry_inbox"), `{"order":3}`)
	wantSet(t, "unpaid orders", p.column("SELECT id FROM orders WHERE paid_at IS NULL"), "4")

	n := p.serve()
	n.awaitJob("status=completed", "the receipt's job", func(job) bool { return true })
	n.wantJob(p.enqueue("receipt.send", `{"order":3}`), 1, "null") // as after a crash
	wantSet(t, "receipts", p.column("SELECT recipient FROM receipts"), "buyer3@example.com")
}

func TestPHPButtonAndTaskExcludeEachOther(t *testing.T) {
	p := newPHPShop(t)
	// A GET_LOCK name is one for the whole server, which other tests share.
	lock := "shop.feed." + rand.Text()
	p.edit("belfry.yaml", "shop.feed", lock)
	p.edit("public/index.php", "shop.feed", lock)
	n := p.serve()
	press := p.openAdmin()

	awaitLock := func(free string) {
		t.Helper()
		dbtest.Eventually(t, "IS_FREE_LOCK to be "+free, func() bool { return p.column("SELECT IS_FREE_LOCK(?)", lock)[0] == free })
	}
	// hold starts one side, and keeps it reading the products while the other side tries.
	hold := func(first, second func()) {
		t.Helper()
		conn, err := p.pool.Conn(t.Context())
		check(t, err)
		defer conn.Close()
		_, err = conn.ExecContext(t.Context(), "LOCK TABLES products WRITE")
		check(t, err)
		done := make(chan struct{})
		go func() { defer close(done); first() }()
		defer func() {
			_, err := conn.ExecContext(t.Context(), "UNLOCK TABLES")
			check(t, err)
			<-done
		}()
		awaitLock("0")
		second()
	}
	wantFeed := func() {
		t.Helper()
		wantSet(t, "the feed", p.lines("feed.json"), `[{"sku":"MUG-BLUE","price_cents":1200},{"sku":"TEA-GREEN","price_cents":900}]`)
		check(t, os.Remove(p.path("feed.json")))
		awaitLock("1")
	}

	var page string
	hold(func() { page = press() }, func() { n.trigger("feed.build").want(t, 200, "skipped already_running") })
	wantText(t, "the button's page", page, "200 OK", "The feed is rebuilt.")
	wantFeed()

	var cron answer
	hold(func() { cron = n.trigger("feed.build") }, func() { page = press() })
	wantText(t, "the button's page", page, "409 Conflict", "The feed is being built already.")
	cron.want(t, 200, "ok")
	wantFeed()
}

// openAdmin serves public/ and loads its form. Any goroutine may call press,
// which sends the form and returns the status and the page.
func (s *site) openAdmin() (press func() string) {
	t := s.t
	t.Helper()
	log, err := os.Create(s.path("php.log"))
	check(t, err)
	defer log.Close()
	server := s.php(t.Context(), "-d", "session.save_path="+t.TempDir(), "-S", "127.0.0.1:0", "-t", "public")
	server.Stderr = log
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // killed with the test's context

	var address string
	dbtest.Eventually(t, "PHP to listen", func() bool {
		address = regexp.MustCompile(`http://[\d.]+:\d+`).FindString(strings.Join(s.lines("php.log"), "\n"))
		return address != ""
	})
	jar, err := cookiejar.New(nil)
	check(t, err)
	admin := &http.Client{Jar: jar, Timeout: patience}
	send := func(method string, form url.Values) string {
		req, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
		if err != nil {
			return err.Error()
		}
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		resp, err := admin.Do(req)
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body) // a page cut short fails the caller's check
		return resp.Status + "\n" + string(body)
	}

	form := send(http.MethodGet, nil)
	token := regexp.MustCompile(`name="token" value="(\w+)"`).FindStringSubmatch(form)
	if token == nil {
		t.Fatalf("the admin has no form:\n%s", form)
	}
	wantText(t, "the answer to a form without its token", send(http.MethodPost, nil), "403 Forbidden")
	return func() string { return send(http.MethodPost, url.Values{"token": token[1:]}) }
}
