package process

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// Nothing writes to the file once Stdin has returned, so it makes no difference when Belfry dies.
func TestStdinIsWholeBeforeACommandStarts(t *testing.T) {
	for _, size := range []int{1, 4097, 64<<10 + 1, 1 << 20, 3 << 20} {
		input := bytes.Repeat([]byte("x"), size)
		stdin, err := Stdin(input)
		if err != nil {
			t.Fatal(err)
		}
		var stdout bytes.Buffer
		p, err := Start(Spec{Script: "cat", Stdin: stdin, Stdout: &stdout, Stderr: io.Discard})
		if err != nil {
			t.Fatal(err)
		}
		stdin.Close()
		if _, err := p.Wait(t.Context()); err != nil || !bytes.Equal(stdout.Bytes(), input) {
			t.Errorf("it read %d bytes of %d; %v", stdout.Len(), size, err)
		}
	}
}

func TestAPasswordThatIsAlsoANameHidesOnlyThePassword(t *testing.T) {
	for _, password := range []string{"shop", "wordpress"} {
		kept := []string{"DB_USER=%", "DB_NAME=%", "PGUSER=%", "MYSQL_DATABASE=%", "APP_DIR=/srv/%"}
		lost := []string{"DB_PASSWORD=%", "PGPASSWORD=%", "SECRET_NAME=%", "DATABASE=mysql://u:%@db/x", "OTHER=%"}
		all := slices.Concat(kept, lost)
		for i := range all {
			all[i] = strings.ReplaceAll(all[i], "%", password)
		}
		if diff := cmp.Diff(all[:len(kept)], inherit(slices.Clone(all), []string{password})); diff != "" {
			t.Errorf("inherited (-want +got):\n%s", diff)
		}
	}
}

func TestOnlyOrphansAreReaped(t *testing.T) {
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		t.Skip("there is no /proc")
	}
	isZombie := func(id int) bool {
		return slices.ContainsFunc(listProcesses(), func(p status) bool { return p.id == id && p.zombie })
	}
	// A child that nobody waits for is what an orphan is to process 1.
	orphan, err := os.StartProcess("/bin/sh", []string{"sh", "-c", "exit"}, &os.ProcAttr{})
	if err != nil {
		t.Fatal(err)
	}
	script, err := Start(Spec{Script: "exit 3", Stdout: io.Discard, Stderr: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	dbtest.Eventually(t, "both to end", func() bool { return isZombie(orphan.Pid) && isZombie(script.ID()) })

	reapOrphans()

	if isZombie(orphan.Pid) {
		t.Error("the orphan is still a zombie")
	}
	if state, err := script.Wait(t.Context()); err != nil || ExitCode(state) != 3 {
		t.Errorf("the script lost its exit code: %v, %v", state, err)
	}
}
