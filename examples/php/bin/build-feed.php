<?php

declare(strict_types=1);

require __DIR__ . '/../src/cli.php';

// No withLock here: Belfry holds shop.feed while this runs.
buildFeed(connect());
