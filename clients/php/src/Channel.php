<?php

declare(strict_types=1);

namespace Belfry;

use DateTimeImmutable;
use JsonException;
use RuntimeException;

/**
 * The worker's end of the pool protocol: lines of JSON on stdin and stdout.
 *
 * @internal
 */
final class Channel
{
    private const VERSION = 1;

    /** Belfry accepts payloads that are nested this deep, and the call is one level more. */
    private const MAX_DEPTH = 10_002;

    private const ENCODING = JSON_THROW_ON_ERROR | JSON_INVALID_UTF8_SUBSTITUTE | JSON_PRESERVE_ZERO_FRACTION
        | JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE;

    public function ready(): void
    {
        $this->write(['ready' => self::VERSION]);
    }

    /** Waits for the next call. Returns null when stdin has ended, and the worker should exit. */
    public function receive(): ?Call
    {
        $line = '';
        // A signal, or the timeout of a socket such as ssh's, ends a read early.
        while (!str_ends_with($line, "\n")) {
            if (feof(STDIN)) {
                return null;
            }
            $line .= fgets(STDIN);
        }

        return self::parse($line);
    }

    /**
     * Replaces Belfry's timeout for this call, and the job's attempts.
     *
     * @param int $timeout In seconds, or 0 for none.
     * @param ?int $lastAttempt The framework's last one, or null if it cannot tell yet.
     */
    public function limit(Call $call, int $timeout, ?int $lastAttempt): void
    {
        // One attempt more lets the framework record the failure after a worker died in the last one.
        $maxAttempts = $lastAttempt === null
            ? max($call->maxAttempts ?? 0, $call->attempt + 2)
            : max($lastAttempt + 1, $call->attempt);

        $this->write(['limits' => $call->id, 'timeout' => $timeout, 'max_attempts' => $maxAttempts]);
    }

    /** @param array<mixed> $result */
    public function answer(Call $call, array $result): void
    {
        try {
            $this->write(['answer' => $call->id] + $result);
        } catch (JsonException $e) {
            // The work is done, so another attempt would repeat it.
            $this->answer($call, Result::failed('the result cannot be written as JSON: ' . $e->getMessage()));
        }
    }

    private static function parse(string $line): Call
    {
        $fields = json_decode($line, true, self::MAX_DEPTH, JSON_BIGINT_AS_STRING);
        if (!isset($fields['call'], $fields['task'])) {
            $cause = json_last_error() === JSON_ERROR_NONE ? 'it has no "call" or no "task"' : json_last_error_msg();
            throw new RuntimeException("the line on stdin is not a call that PHP can read: $cause");
        }

        return new Call(
            id: $fields['call'],
            task: $fields['task'],
            payload: $fields['payload'] ?? null,
            params: $fields['params'] ?? [],
            attempt: $fields['attempt'] ?? 1,
            maxAttempts: $fields['max_attempts'] ?? null,
            jobId: $fields['job_id'] ?? null,
            runId: $fields['run_id'] ?? null,
            itemId: $fields['item_id'] ?? null,
            date: $fields['date'] ?? null,
            idempotencyKey: $fields['idempotency_key'] ?? null,
            retriedAt: isset($fields['retried']) ? new DateTimeImmutable($fields['retried']['at']) : null,
            firstAttempt: $fields['retried']['first_attempt'] ?? 1,
            fence: $fields['fence'] ?? null,
        );
    }

    /** @param array<mixed> $fields */
    private function write(array $fields): void
    {
        $line = json_encode($fields, self::ENCODING);

        // Output left in a buffer would otherwise be credited to a later call.
        for ($level = ob_get_level(); $level > 0; $level--) {
            @ob_end_flush();
        }
        // The output may have stopped in the middle of a line. If it did not, Belfry drops the empty one.
        fwrite(STDOUT, "\n$line\n");
    }
}
