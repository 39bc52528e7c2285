<?php

declare(strict_types=1);

require __DIR__ . '/../src/cli.php';

// A job runs at least once, so a second attempt must add no second receipt.
$insert = 'INSERT INTO receipts (order_id, recipient) SELECT id, email FROM orders WHERE id = ?
    ON DUPLICATE KEY UPDATE order_id = order_id';
connect()->prepare($insert)->execute([payload()['order']]);
