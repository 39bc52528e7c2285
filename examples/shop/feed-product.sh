# Writes one product of the feed. Belfry passes its row as JSON on stdin.
set -eu

mkdir -p feed
cat >"feed/$BELFRY_ITEM_ID.json"
# A real feed is slow. This pause leaves you the time to run into the lock.
sleep 2
echo "wrote feed/$BELFRY_ITEM_ID.json"
