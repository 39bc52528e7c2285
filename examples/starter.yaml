# Every key is optional. `belfry check` tells you whether a change is right.

database: sqlite:belfry.db      # or mysql://user:password@host:3306/name
listen: 127.0.0.1:8080
timezone: <timezone>

# Before you commit this file, move the tokens out: set env_file: .env and
# write cron_token: ${CRON_TOKEN}.
cron_token: <cron_token>    # for /cron/...
api_token: <api_token>     # for /api/v1/...

# sources:
#   shop: mysql://shop:${SHOP_PASSWORD}@localhost/shop

tasks:
  hello:
    description: Shows that Belfry works. Replace it with a task of your own.
    command: echo "Hello from run $BELFRY_RUN_ID on $BELFRY_DATE"

  # shop.order.expire:
  #   schedule: "*/5 * * * *"
  #   source: shop
  #   items:
  #     select: SELECT id FROM orders WHERE state = 'unpaid' AND due_at < NOW() ORDER BY id LIMIT :limit
  #   sql: UPDATE orders SET state = 'expired' WHERE id = :item_id

# Add a job with: belfry enqueue mail.send '{"order": 7}'
# jobs:
#   mail.send:
#     command: php bin/send-mail.php    # the payload is on stdin
