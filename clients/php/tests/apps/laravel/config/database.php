<?php

declare(strict_types=1);

return [
    'default' => 'shop',
    'connections' => [
        'shop' => ['url' => env('DATABASE_URL'), 'charset' => 'utf8mb4', 'prefix' => 'shop_'],
    ],
    'redis' => [
        'client' => 'phpredis',
        'default' => ['host' => '127.0.0.1', 'port' => env('REDIS_PORT')],
    ],
];
