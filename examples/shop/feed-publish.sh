# Joins the files in feed/ into products.json.
set -eu

set -- feed/*.json
if [ ! -f "$1" ]; then
	echo "there is no feed yet: run shop.feed.generate first" >&2
	exit 1
fi

separator='['
for product; do
	printf '%s\n  %s' "$separator" "$(cat "$product")"
	separator=','
done >products.json.new
printf '\n]\n' >>products.json.new
mv products.json.new products.json

# A JSON object on the last line is the result of the run.
echo "{\"products\": $#}"
