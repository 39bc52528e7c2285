<?php

declare(strict_types=1);

use Shop\PermanentError;

require __DIR__ . '/../src/cli.php';

$order = payload();
$folder = dirname(__DIR__) . '/erp';

if (!filter_var($order['email'], FILTER_VALIDATE_EMAIL)) {
    throw new PermanentError("order {$order['id']} has no valid e-mail address");
}
if (!is_dir($folder)) {
    throw new RuntimeException('the folder erp/ is not mounted');
}
// Named after the order, so a repeat after a crash writes the same file.
writeJson(sprintf('%s/order-%d.json', $folder, $order['id']), $order);
