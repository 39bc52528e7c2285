package config

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestMaxConnections(t *testing.T) {
	equal(t, "the bound", 7, mustLoad(t, "max_connections: 7").MaxConnections)
	for _, text := range []string{"max_connections: 6", "max_connections: 0", "max_connections: none"} {
		if got := refusal(t, text); !strings.Contains(got, "write 7 to") {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestCheckAdvisesAgainstABoundThatFillsASourcesServer(t *testing.T) {
	c := mustLoad(t, "max_connections: 100000\nsources: {shop: '"+dbtest.MySQL(t)+"'}")
	for _, finding := range c.Check(t.Context()) {
		if finding.Level == Advice && strings.HasPrefix(finding.Text, "source shop: max_connections is 100000, over half") {
			return
		}
	}
	t.Error("there is no such advice")
}
