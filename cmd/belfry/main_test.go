package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"belfry": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/any", nil)
}

// These scripts get an empty database as BELFRY_DATABASE, and another as SHOP.
func TestScriptsOnEachEngine(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		runScripts(t, "testdata/each", func(env *testscript.Env) {
			env.Setenv("BELFRY_DATABASE", "sqlite:"+env.WorkDir+"/belfry.db")
			env.Setenv("SHOP", "sqlite:"+env.WorkDir+"/shop.db")
			if err := os.WriteFile(env.WorkDir+"/shop.db", nil, 0o600); err != nil {
				env.T().Fatal(err)
			}
		})
	})
	t.Run("mysql", func(t *testing.T) {
		t.Parallel()
		runScripts(t, "testdata/each", func(env *testscript.Env) {
			env.Setenv("BELFRY_DATABASE", dbtest.MySQL(env.T().(testing.TB)))
			env.Setenv("SHOP", dbtest.MySQL(env.T().(testing.TB)))
		})
	})
}

func TestDatabaseDown(t *testing.T) {
	t.Parallel()
	proxy := dbtest.StartProxy(t, dbtest.MySQL(t))
	proxy.Cut()
	_, place, _ := strings.Cut(proxy.Address(), "@")
	runScripts(t, "testdata/down", func(env *testscript.Env) { env.Setenv("DOWN", "mysql://app:hunter2@"+place) })
}

func runScripts(t *testing.T, dir string, setup func(*testscript.Env)) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("BELFRY_LISTEN", "127.0.0.1:0")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			if setup != nil {
				setup(env)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "get": get, "sql": query,
		},
	})
}

// exits CODE ARGS... runs belfry and expects an exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	const script = `belfry "$@"; code=$?; [ $code = $0 ] || { echo "exit code $code" >&2; false; }`
	ts.Check(ts.Exec("sh", append([]string{"-c", script}, args...)...))
}

// await FILE PATTERN waits for a match, and puts its last group in $MATCH.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[1])
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[0]))
		if m := pattern.FindSubmatch(text); m != nil {
			ts.Setenv("MATCH", string(m[len(m)-1]))
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("no %s in:\n%s", args[1], text)
		}
	}
}

// get URL prints the status and the body.
func get(ts *testscript.TestScript, _ bool, args []string) {
	response, err := http.Get(args[0])
	ts.Check(err)
	defer response.Body.Close()
	_, err = io.Copy(ts.Stdout(), io.MultiReader(strings.NewReader(strconv.Itoa(response.StatusCode)+" "), response.Body))
	ts.Check(err)
}

// sql ADDRESS STATEMENT prints the one column of each row.
func query(ts *testscript.TestScript, _ bool, args []string) {
	address, err := db.ParseAddress(args[0])
	ts.Check(err)
	pool, err := address.Pool()
	ts.Check(err)
	defer pool.Close()
	rows, err := pool.QueryContext(context.Background(), args[1])
	ts.Check(err)
	defer rows.Close()
	out := ts.Stdout()
	for rows.Next() {
		var text string
		ts.Check(rows.Scan(&text))
		_, err = io.WriteString(out, text+"\n")
		ts.Check(err)
	}
	ts.Check(rows.Err())
}
