package e2e

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestADateStaysDoneThroughACopyAndARename(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure("tasks:\n  pay: {command: 'true', once_per_date: success}")
		s.belfry("run", "pay", "--date", "2026-03-02").want(t, 0)
		to := "sqlite:" + s.path("moved.db")

		s.belfry("copy").want(t, 2, "--to")
		s.belfry("copy", "--to", to).want(t, 0, "Copied and verified", "100%")
		s.belfry("copy", "--to", to).want(t, 1, "is not empty")

		s.setenv("BELFRY_DATABASE", to)
		s.configure("tasks:\n  payout: {command: 'true', once_per_date: success}")
		s.belfry("check").want(t, 0, "renamed_from: pay")
		s.configure("tasks:\n  payout: {command: 'true', renamed_from: pay}\n  pay: {command: 'true'}")
		s.belfry("check").want(t, 1, "belfry.yaml:", "pay, which is still defined")
		s.configure("tasks:\n  payout: {command: 'true', once_per_date: success, renamed_from: pay}")
		s.belfry("run", "payout", "--date", "2026-03-02").want(t, 0, "already_ran")
	})
}

func TestTheFenceGrowsThroughACopyAndARename(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.write("note.sh", `echo "$BELFRY_FENCE" >>"$1.fences"`)
		work := func(name string) {
			s.belfry("run", name).want(t, 0)
			s.enqueue(name)
			s.belfry("tick").want(t, 0)
		}
		s.configure("tasks: {pay: {command: sh note.sh task}}\njobs: {pay: {command: sh note.sh job}}")
		work("pay")
		work("pay")
		// Retention may have removed the run with the highest fence.
		openShop(t, s.database).exec("DELETE FROM belfry_runs")
		to := dbtest.SQLite(t)
		if strings.HasPrefix(s.database, "sqlite") {
			to = dbtest.MySQL(t)
		}

		s.belfry("copy", "--to", to).want(t, 0)
		s.database = to
		work("pay")
		s.configure(`
tasks: {payout: {command: sh note.sh task, renamed_from: pay}}
jobs: {payout: {command: sh note.sh job, renamed_from: pay}}`)
		work("payout")

		for _, file := range []string{"task.fences", "job.fences"} {
			var fences []int64
			for _, line := range s.lines(file) {
				fence, err := strconv.ParseInt(line, 10, 64)
				check(t, err)
				fences = append(fences, fence)
			}
			if !slices.IsSorted(fences) || len(slices.Compact(fences)) != 4 {
				t.Errorf("%s has %v, want four that grow", file, s.lines(file))
			}
		}
	})
}

func TestACopyThatWasKilledOpensForNoNodeAndStartsAgain(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure("tasks: {pay: {command: 'true', once_per_date: success}}")
		s.belfry("run", "pay", "--date", "2026-03-02").want(t, 0)
		trial := s.belfry("copy", "--to", "sqlite:"+s.path("trial.db"))
		trial.want(t, 0)
		firstLine, _, _ := strings.Cut(trial.stderr, "\n")
		firstTable := firstLine[strings.LastIndex(firstLine, " ")+1:]
		from := s.database
		to := s.newDatabase()
		cmd := s.command(t.Context(), "copy", "--to", to)
		// The copy stands still at its first line of progress, which follows the first table with rows.
		cmd.Stderr = fullPipe(t)
		check(t, cmd.Start())
		target := dbtest.Pool(t, to)
		dbtest.Eventually(t, "rows in "+firstTable, func() bool {
			return target.QueryRow("SELECT 1 FROM "+firstTable).Scan(new(int)) == nil
		})

		check(t, cmd.Process.Kill())
		_ = cmd.Wait()

		s.database = to
		s.belfry("run", "pay", "--date", "2026-03-02").want(t, 1, "unfinished copy")
		s.database = from
		dbtest.Eventually(t, "the server to free the lock", func() bool { return s.belfry("copy", "--to", to).code == 0 })
		wantSet(t, "the runs", openShop(t, to).column("SELECT task FROM belfry_runs"), "pay")
		s.database = to
		s.belfry("run", "pay", "--date", "2026-03-02").want(t, 0, "already_ran")
	})
}

// fullPipe returns a file that blocks whoever writes to it.
func fullPipe(t *testing.T) *os.File {
	r, w, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() {
		_ = r.Close()
		_ = w.Close()
	})
	for written := 0; written == 0; {
		check(t, w.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
		written, _ = w.Write(make([]byte, 2<<20))
	}
	return w
}
