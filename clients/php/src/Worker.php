<?php

declare(strict_types=1);

namespace Belfry;

use Throwable;

/** Makes a PHP script the worker of a pool. */
final class Worker
{
    /**
     * Hands each call to the handler, and returns when Belfry stops the worker.
     *
     * An array that the handler returns is the call's result. Any other value is a success, and an exception is an
     * error after which Belfry tries again.
     *
     * @param callable(Call): mixed $handler
     */
    public static function serve(callable $handler): void
    {
        $channel = new Channel();
        $channel->ready();
        while ($call = $channel->receive()) {
            $result = self::handle($handler, $call);
            $channel->answer($call, $result);
            if (($result['retire'] ?? false) === true) {
                return;
            }
        }
    }

    /** @return array<mixed> */
    private static function handle(callable $handler, Call $call): array
    {
        try {
            $result = $handler($call);
        } catch (Throwable $e) {
            echo $e, "\n";

            return Result::error($e);
        }

        return is_array($result) ? $result : [];
    }
}
