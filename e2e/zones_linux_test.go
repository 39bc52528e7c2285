package e2e

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
	_ "time/tzdata" // the test must know the zones on any host too

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// The binary is alone in its root folder, as in a container made from scratch.
func TestZonesWorkWithoutTimeZoneFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return "sqlite:/belfry.db" })
	check(t, os.Link(binary, s.path("belfry")))
	s.write("shop.db", "")
	shop := openShop(t, "sqlite:"+s.path("shop.db"))
	shop.exec("CREATE TABLE dates (zone TEXT, date TEXT)")

	runIn := func(zone string) exit {
		s.configure(`
timezone: ` + zone + `
sources: {shop: "sqlite:shop.db"}
tasks:
  stamp:
    source: shop
    sql: INSERT INTO dates VALUES ('` + zone + `', :date)
`)
		cmd := s.command(t.Context(), "run", "stamp")
		cmd.Path = "/belfry"
		cmd.Dir = "/"
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: s.dir}
		if os.Geteuid() != 0 {
			cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
			cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
			cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
		}
		out, err := cmd.CombinedOutput()
		if errors.Is(err, os.ErrPermission) {
			dbtest.Skip(t, "this test needs root or user namespaces")
		}
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			check(t, err)
		}
		return exit{code: cmd.ProcessState.ExitCode(), stdout: string(out)}
	}

	// These are 25 hours apart, so one of them always has another date than UTC.
	for _, zone := range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago"} {
		location, err := time.LoadLocation(zone)
		check(t, err)
		today := func() string { return time.Now().In(location).Format(time.DateOnly) }

		before := today()
		runIn(zone).want(t, 0)
		got := shop.column("SELECT date FROM dates WHERE zone = ?", zone)
		if len(got) != 1 || got[0] != before && got[0] != today() {
			t.Errorf("the run's date in %s is %v, want %s", zone, got, before)
		}
	}

	if e := runIn("Europe/Atlantis"); e.code == 0 {
		t.Errorf("an unknown zone was accepted: %s", e.stdout)
	} else {
		wantText(t, "the error", e.stdout, "Europe/Atlantis")
	}
}
