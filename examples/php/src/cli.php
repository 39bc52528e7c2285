<?php

declare(strict_types=1);

require __DIR__ . '/shop.php';

/** An error that no further attempt can cure. */
final class PermanentError extends RuntimeException
{
}

// Belfry takes the last line of stderr as the error, and exit code 65 as "do not try again".
set_exception_handler(function (Throwable $e): void {
    fwrite(STDERR, $e->getTraceAsString() . "\n" . $e->getMessage() . "\n");
    exit($e instanceof PermanentError ? 65 : 1);
});

/** The item's row, or the job's payload. */
function payload(): array
{
    return json_decode(stream_get_contents(STDIN), true, flags: JSON_THROW_ON_ERROR);
}
