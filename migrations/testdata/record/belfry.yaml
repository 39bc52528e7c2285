# What scripts/record-release runs, to leave something in every table.
cron_token: cron-token-of-the-release
api_token: api-token-of-the-release
timezone: Europe/Prague
alerts:
  # Belfry's own address refuses the alerts, so they stay in the queue.
  webhook: {url: "http://${BELFRY_LISTEN}/healthz"}
sources:
  shop: sqlite:shop.db
tasks:
  feed:
    schedule: "0 3 1 1 *"
    at_most_once_per: 1h
    params: {region: eu}
    command: |
      echo "Žluťoučký 🐎"; echo '{"products": 12}'
  payout:
    once_per_date: success
    command: test "$BELFRY_DATE" != 2026-03-03 || { echo "the bank is closed" >&2; exit 3; }
  export:
    source: shop
    items:
      select: SELECT id FROM orders ORDER BY id LIMIT :limit
      done: DELETE FROM orders WHERE id = :item_id
      backoff: [1h]
    command: |
      case $BELFRY_ITEM_ID in
        1) ;;
        2) echo "no address" >&2; exit 65 ;;
        *) echo "gateway timed out" >&2; exit 1 ;;
      esac
  paused:
    schedule: "0 4 1 1 *"
    command: "true"
  slow:
    command: echo working; sleep 600
jobs:
  mail:
    command: cat
  sync:
    backoff: [1h]
    command: echo "the ERP said no" >&2; exit 1
  held:
    command: "true"
  long:
    command: sleep 600
