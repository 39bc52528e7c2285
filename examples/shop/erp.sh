# Hands an order or a payment to the ERP, which here is the folder erp/.
# Belfry passes the job's payload as JSON on stdin.
set -eu

kind=$1
payload=$(cat)
order=$(printf '%s\n' "$payload" | sed -n 's/.*"order": *\([0-9][0-9]*\).*/\1/p')

# Exit code 65 is permanent: another attempt would not help.
if [ -z "$order" ]; then
	echo 'the payload needs the number of an order, as in {"order": 1004}' >&2
	exit 65
fi

# Exit code 69 says that the service is unavailable.
if [ -e erp-down ]; then
	echo 'the ERP does not answer; remove the file erp-down to bring it back' >&2
	exit 69
fi

# After any other code Belfry waits and tries again.
if [ "$kind" = payment ] && [ ! -f "erp/order-$order.json" ]; then
	echo "not ready yet: order $order has not been sent" >&2
	exit 75
fi

mkdir -p erp
printf '%s\n' "$payload" >"erp/$kind-$order.json"
echo "{\"file\": \"erp/$kind-$order.json\"}"
