<?php

declare(strict_types=1);

require __DIR__ . '/../src/cli.php';

if ($argc !== 3 || !ctype_digit($argv[1])) {
    throw new InvalidArgumentException('usage: php bin/pay-order.php ORDER REFERENCE');
}
payOrder(connect(), (int) $argv[1], $argv[2]);
echo "Order $argv[1] is paid.\n";
