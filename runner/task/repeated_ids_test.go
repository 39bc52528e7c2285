package task_test

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

// defineInvoicing has order 7 on its first and its last line. mark is the action, or done if asDone is set.
func defineInvoicing(t *testing.T, n *runnertest.Node, mark string, asDone bool, batch int) {
	n.Exec("CREATE TABLE order_lines (line INT PRIMARY KEY, order_id INT, sent INT)",
		"INSERT INTO order_lines VALUES (1, 7, 0), (2, 8, 0), (3, 9, 0), (4, 7, 0)")
	src, err := source.Open("shop", n.Address)
	n.Must(err)
	t.Cleanup(func() { _ = src.Close() })
	def := task.Task{
		Name: "invoice", OncePerDate: task.OnceSuccess, Action: action.SQL{Source: src, Statements: []string{mark}},
		Items: &task.Items{
			Select: task.SelectSQL(src, "SELECT order_id, line FROM order_lines WHERE sent = 0 ORDER BY line LIMIT :limit"),
			Batch:  batch,
		},
	}
	if asDone {
		def.Items.Done = def.Action
		def.Action = runnertest.Nothing
	}
	n.Define(def)
}

func TestDateIsNotDoneWhileAnotherRowOfAnIDIsSelected(t *testing.T) {
	for name, c := range map[string]struct {
		asDone bool
		batch  int
	}{
		"both in one select":       {asDone: true, batch: 10},
		"never in the same select": {asDone: false, batch: 1},
	} {
		t.Run(name, func(t *testing.T) {
			runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
				defineInvoicing(t, n, "UPDATE order_lines SET sent = 1 WHERE line = :line", c.asDone, c.batch)

				first := n.Run("invoice")
				equal(t, "first run", "3 done, 0 failed", first.Message)
				contains(t, "its warning", first.Warning, `the id "7"`)
				equal(t, "the date", task.DayUnfinished, dayStatus(t, n, "invoice", first.Date))

				second := n.Run("invoice")
				equal(t, "second run", "1 done, 0 failed", second.Message+second.Warning)
				equal(t, "the date after it", task.DayDone, dayStatus(t, n, "invoice", first.Date))
			})
		})
	}
}

func TestDateIsDoneWhenAllRowsOfARepeatedIDHaveLeft(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		defineInvoicing(t, n, "UPDATE order_lines SET sent = 1 WHERE order_id = :item_id", true, 10)

		run := n.Run("invoice")

		contains(t, "warning", run.Warning, `the id "7" on several rows`)
		equal(t, "the date", task.DayDone, dayStatus(t, n, "invoice", run.Date))
	})
}
