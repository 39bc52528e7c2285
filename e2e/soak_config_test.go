package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// soakTimeout is the nodes' node_timeout. A busy machine may starve a node for
// that long, so the checker goes by the evictions that took place.
const soakTimeout = 3 * time.Second

// The limits of the service erp. Its rate is in calls a second.
const erpRate, erpBurst, erpConcurrency = 8, 1, 2

// The first release knows these tasks and job types.
const (
	firstTasks = `
  feed.build: {lock: "${FEED_LOCK}", command: ACT feeds - 0.05}
  feed.publish: {lock: "${FEED_LOCK}", command: ACT feeds - 0.1}
  feed.check: {lock: "${FEED_LOCK}", schedule: every 1s, command: ACT feeds - 0.02}
  beat: {schedule: every 1s, command: ACT beat - 0.05}
  daily: {once_per_date: success, command: ACT daily "$BELFRY_DATE" 0.05}
  orders:
    source: shop
    items:
      select: SELECT id FROM orders WHERE sent = 0 ORDER BY id LIMIT :limit
      done: UPDATE orders SET sent = 1 WHERE id = :item_id
      batch: 30
      backoff: 200ms
    command: ACT orders "$BELFRY_ITEM_ID" 0.02`
	firstJobs = `
  mail: {RETRIED, command: read -r n; ACT - "$n" 0.1}
  keepalive: {RETRIED, priority: 10, schedule: every 1s, command: ACT - - 0.05}`
)

const (
	laterTasks = `
  feed.warm: {lock: "${FEED_LOCK}", pool: app}
  export: {service: erp, CALL}
  deferred: {command: ACT deferred "$BELFRY_DATE" 0.02}
  chain.stock: {once_per_date: success, command: ACT stock "$BELFRY_DATE" 0.05}
  chain.prices: {once_per_date: success, command: ACT prices "$BELFRY_DATE" 0.1}
  chain.build: {after: [chain.stock, chain.prices], RETRIES, command: ACT build "$BELFRY_DATE" 0.1}
  chain.publish: {after: chain.build, RETRIES, command: ACT publish "$BELFRY_DATE" 0.05}`
	laterJobs = `
  render: {RETRIED, pool: app}
  render.timed: {RETRIED, pool: app, timeout: 1s}
  sync: {RETRIED, service: erp, CALL}
  step.send: {RETRIED, command: read -r n; ACT - "$n" 0.1}
  step.confirm: {RETRIED, priority: 10, pool: app}`
	laterSections = `
pools:
  app: {size: 3, max_jobs: 40, command: exec sh worker.sh REVISION}
services:
  erp: {rate: %d/s, burst: %d, concurrency: %d, break_after: 3, probe: 200ms}`
)

var (
	soakSchedules = []string{"feed.check", "beat", "keepalive"}
	// firstWork and laterWork are the tasks and job types that the load keeps busy.
	firstWork = slices.Concat(soakSchedules, []string{"feed.build", "feed.publish", "daily", "orders", "mail"})
	laterWork = []string{
		"feed.warm", "export", "chain.stock", "chain.prices", "chain.build", "chain.publish", "render", "sync", "step.send", "step.confirm",
	}
	chainHeads        = []string{"chain.stock", "chain.prices"}
	chainPredecessors = map[string][]string{"chain.build": chainHeads, "chain.publish": {"chain.build"}}
)

// soakConfig is the nodes' file. Each action notes its revision in the ledger.
// Revision 0 has only what the first release knows.
func soakConfig(revision int) string {
	text := "node_timeout: " + soakTimeout.String() + "\nshutdown_timeout: 1s\nsources:\n  shop: ${SHOP}"
	text += "\ntasks:" + firstTasks + only(revision > 0, laterTasks)
	text += "\njobs:" + firstJobs + only(revision > 0, laterJobs)
	text += only(revision > 0, fmt.Sprintf(laterSections, erpRate, erpBurst, erpConcurrency))
	text = strings.NewReplacer(
		"ACT", ". ./act.sh; act REVISION",
		"CALL", `http: {url: "${ERP}/${NODE}/REVISION"}`,
		"RETRIED", "max_attempts: 100, backoff: 200ms",
		"RETRIES", "retries: ["+strings.Repeat("200ms, ", 19)+"200ms]",
	).Replace(text)
	return strings.ReplaceAll(text, "REVISION", fmt.Sprint(revision))
}
