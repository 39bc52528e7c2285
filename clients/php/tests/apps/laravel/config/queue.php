<?php

declare(strict_types=1);

// As in a new application, nothing here names Belfry.
return [
    'default' => env('QUEUE_CONNECTION', 'sync'),
    'connections' => [
        'sync' => ['driver' => 'sync'],
        'database' => ['driver' => 'database', 'table' => 'jobs', 'queue' => 'default', 'retry_after' => 90],
        'redis' => ['driver' => 'redis', 'connection' => 'default', 'queue' => 'default', 'retry_after' => 90],
    ],
    'batching' => ['database' => 'shop', 'table' => 'job_batches'],
    'failed' => ['driver' => 'database-uuids', 'database' => 'shop', 'table' => 'failed_jobs'],
];
