<?php

declare(strict_types=1);

// The queue connection "belfry". A connection of that name in config/queue.php overrides these keys.
return [
    'driver' => 'belfry',
    'queue' => env('BELFRY_QUEUE', 'default'),
    'connection' => env('BELFRY_CONNECTION'),
    'url' => env('BELFRY_URL'),
    'token' => env('BELFRY_TOKEN'),
    'after_commit' => false,
];
