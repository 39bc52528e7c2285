<?php

declare(strict_types=1);

namespace Belfry;

/**
 * Names the job type of a framework's queue.
 *
 * @internal
 */
final class JobType
{
    private const MAX_LENGTH = 150;

    /** Lower-cases the queue's name, and puts _ for each character that a type's name cannot hold. */
    public static function of(string $framework, string $queue): string
    {
        $name = preg_replace('/[\xC0-\xFF][\x80-\xBF]*|[^a-z0-9_.-]/', '_', strtolower("$framework.$queue"));

        // A dot may only stand between two parts.
        return preg_replace('/(?<=\.)\.|\.$/', '_', substr($name, 0, self::MAX_LENGTH));
    }
}
