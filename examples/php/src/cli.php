<?php

declare(strict_types=1);

use Shop\PermanentError;

require __DIR__ . '/PermanentError.php';
require __DIR__ . '/shop.php';

// Belfry takes the last line of stderr as the error, and exit code 65 as "do not try again".
set_exception_handler(function (Throwable $e): void {
    fwrite(STDERR, $e->getTraceAsString() . "\n" . $e->getMessage() . "\n");
    exit($e instanceof PermanentError ? 65 : 1);
});
