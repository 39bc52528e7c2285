package rename

import (
	"regexp"
	"slices"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

// mayHoldAName matches the text columns that a person has to think about.
var mayHoldAName = regexp.MustCompile(`(^|_)(task|queue|type|step|owner|subject|target|renamed_to)$|^(task_|type_)?name$`)

// otherNames are those of them that name something else.
var otherNames = []string{
	"belfry_keys.name",
	"belfry_locks.name",
	"belfry_lost_nodes.name",
	"belfry_nodes.name",
	"belfry_pools.name",
	"belfry_services.name",
	"belfry_tokens.name",
	"belfry_users.name",
}

// byTypeID has the tables whose rows package job moves from one type to another.
var byTypeID = []string{
	"belfry_jobs", "belfry_job_queue", "belfry_job_ends", "belfry_job_keys", "belfry_job_causes",
	// A claim ends with its attempts, and a digest with its notification.
	"belfry_job_claims", "belfry_job_digests",
}

func TestARenameKnowsEveryColumnWithAName(t *testing.T) {
	tables, err := dbtest.Open(t, dbtest.SQLite(t), db.Options{}).Tables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	known := slices.Clone(otherNames)
	for _, c := range slices.Concat(taskColumns, jobColumns) {
		known = append(known, c.Table+"."+c.Column)
	}
	var existing []string
	for _, table := range tables {
		for _, c := range table.Columns {
			name := table.Name + "." + c.Name
			existing = append(existing, name)
			if c.Kind != db.IntegerColumn && mayHoldAName.MatchString(c.Name) && !slices.Contains(known, name) {
				t.Errorf("add %s to taskColumns or jobColumns, or to otherNames if it names no task or job type", name)
			}
			if c.Name == "type_id" && !slices.Contains(byTypeID, table.Name) {
				t.Errorf("move the rows of %s in runner/job/rename.go, and add it to byTypeID", table.Name)
			}
		}
	}
	for _, name := range known {
		if !slices.Contains(existing, name) {
			t.Errorf("%s is not in the schema", name)
		}
	}
}
