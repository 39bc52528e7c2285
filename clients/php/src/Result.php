<?php

declare(strict_types=1);

namespace Belfry;

use Throwable;

/** Builds the results that a handler can return. Add fields of your own with `+`. */
final class Result
{
    private const MAX_MESSAGE_BYTES = 4096;

    /**
     * An error after which Belfry tries again.
     *
     * @param int|float|null $retryIn Seconds to wait, in place of the type's back-off.
     * @return array<string, mixed>
     */
    public static function error(string|Throwable $cause, int|float|null $retryIn = null): array
    {
        $result = ['status' => 'error', 'message' => substr(self::describe($cause), 0, self::MAX_MESSAGE_BYTES)];

        return $retryIn === null ? $result : $result + ['retry_in' => max($retryIn, 0)];
    }

    /**
     * An error that another attempt would not mend.
     *
     * @return array<string, mixed>
     */
    public static function failed(string|Throwable $cause): array
    {
        return self::error($cause) + ['permanent' => true];
    }

    /**
     * Puts the work off for some seconds, with no error and no attempt used.
     *
     * @return array<string, mixed>
     */
    public static function later(int|float $retryIn, string $message): array
    {
        return ['status' => 'later', 'retry_in' => max($retryIn, 0), 'message' => $message];
    }

    /** @return array<string, mixed> */
    public static function skipped(string $reason): array
    {
        return ['status' => 'skipped', 'reason' => $reason];
    }

    private static function describe(string|Throwable $cause): string
    {
        if (is_string($cause)) {
            return $cause;
        }
        $class = get_debug_type($cause);

        return $cause->getMessage() === '' ? $class : "$class: {$cause->getMessage()}";
    }
}
