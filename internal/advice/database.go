package advice

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/belfry-cron/belfry/db"
)

// minPacket holds a batch of 1 MiB payloads, as Belfry inserts them, once escaping has doubled it.
const minPacket = 8 << 20

const rowLayerOnly = ", so only the rows of locks keep runs apart; "

// ForDatabase names what makes a server unsuitable. It writes nothing, and needs no table.
func ForDatabase(ctx context.Context, database *db.DB) ([]string, error) {
	if database.Address.Engine != db.MySQL {
		return nil, nil
	}
	settings, err := database.ServerSettings(ctx, "version", "wsrep_on", "log_bin", "binlog_format", "sync_binlog",
		"read_only", "innodb_read_only", "innodb_flush_log_at_trx_commit", "max_allowed_packet")
	if err != nil {
		return nil, fmt.Errorf("read the server's settings: %w", err)
	}
	all := append(forSettings(settings), ForBound(database.MaxConnections(), database.ServerLimit())...)
	locks, err := forNamedLocks(ctx, database)
	if err != nil {
		return all, fmt.Errorf("try a named lock: %w", err)
	}
	if locks != "" {
		all = append(all, locks)
	}
	return all, nil
}

func forSettings(settings map[string]string) (all []string) {
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	on := func(name string) bool { return !slices.Contains([]string{"", "OFF", "0"}, settings[name]) }
	relaxed := func(name string) bool { return settings[name] != "" && settings[name] != "1" }

	switch version := settings["version"]; {
	case strings.Contains(version, "TiDB"):
		add("The server is TiDB, on which Belfry's locks and job claims are not tested; use MySQL, MariaDB or SQLite.")
	case isTooOld(version):
		add("The server is version %s, which is older than Belfry supports; "+
			"upgrade to MySQL 8.4 or MariaDB 10.11, on which it is tested.", version)
	}
	if on("wsrep_on") {
		add("The server is part of a Galera cluster, where a lock holds on one member only; " +
			"connect every Belfry node to the same member.")
	}
	if on("log_bin") && settings["binlog_format"] == "STATEMENT" {
		add("binlog_format is STATEMENT, with which the server refuses Belfry's writes (error 1665); set it to ROW or MIXED.")
	}
	if on("read_only") || on("innodb_read_only") {
		add("The server is read-only, as a replica is, and Belfry runs nothing that it cannot record; connect to the primary.")
	}
	if name := "innodb_flush_log_at_trx_commit"; relaxed(name) {
		add("%s is %s, so a power cut can lose accepted jobs and the record that a date is done; "+
			"set it to 1.", name, settings[name])
	}
	if on("log_bin") && relaxed("sync_binlog") {
		add("sync_binlog is %s, so after a power cut a replica can lack the latest jobs and runs; "+
			"set it to 1.", settings["sync_binlog"])
	}
	if packet, err := strconv.ParseUint(settings["max_allowed_packet"], 10, 64); err == nil && packet < minPacket {
		add("max_allowed_packet is %s, too little for statements that store payloads or outputs of 1 MiB; "+
			"set it to 16M or more.", humanize.IBytes(packet))
	}
	return all
}

func isTooOld(version string) bool {
	have := make([]int, 3)
	need := []int{8, 0, 1}
	if strings.Contains(version, "MariaDB") {
		// MariaDB puts 5.5.5 in front for old clients, and proxies pass that on.
		version = strings.TrimPrefix(version, "5.5.5-")
		need = []int{10, 6, 0}
	}
	_, err := fmt.Sscanf(version, "%d.%d.%d", &have[0], &have[1], &have[2])
	return err == nil && slices.Compare(have, need) < 0
}

// forNamedLocks does what two nodes do: one takes a lock, the other must fail to, and the first must still have it.
func forNamedLocks(ctx context.Context, database *db.DB) (string, error) {
	name := "belfry.check." + rand.Text()
	lock, err := database.TryLock(ctx, name, time.Minute)
	if db.IsUnavailable(err) || ctx.Err() != nil {
		return "", errors.Join(err, ctx.Err())
	}
	if err != nil {
		return fmt.Sprintf("Named locks do not work (%v)%sconnect to a server that has GET_LOCK.", err, rowLayerOnly), nil
	}
	defer lock.Release(ctx)

	twice, err := database.LockIsGrantedTwice(ctx, name)
	switch {
	case twice:
		return "Two connections got the same named lock" + rowLayerOnly +
			"connect straight to one server, not through a pooler or a load balancer.", nil
	case err != nil:
		return "", err
	case !lock.Held(ctx) && ctx.Err() == nil:
		return "A named lock did not stay with its connection" + rowLayerOnly +
			"connect straight to the server, or stop the pooler from swapping connections.", nil
	}
	return "", ctx.Err()
}
