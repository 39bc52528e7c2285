<?php

declare(strict_types=1);

namespace Belfry;

use DateTimeImmutable;

/** One piece of work from Belfry: an attempt at a job or an item, or a run of a task. */
final class Call
{
    /**
     * @param string $id Names this call, and no other.
     * @param string $task The task's name, or the job's type.
     * @param mixed $payload The decoded JSON. Objects are arrays, and integers too large for PHP are strings.
     * @param array<string, string> $params
     * @param ?string $idempotencyKey Stays the same between the attempts at one job or item.
     * @param ?DateTimeImmutable $retriedAt When a person last retried the failed or cancelled job.
     * @param int $firstAttempt The number of the first attempt after that retry.
     * @param ?int $fence Is higher for whoever takes this work over, so that a stale writer can be refused.
     */
    public function __construct(
        public readonly string $id,
        public readonly string $task,
        public readonly mixed $payload = null,
        public readonly array $params = [],
        public readonly int $attempt = 1,
        public readonly ?int $maxAttempts = null,
        public readonly ?int $jobId = null,
        public readonly ?int $runId = null,
        public readonly ?string $itemId = null,
        public readonly ?string $date = null,
        public readonly ?string $idempotencyKey = null,
        public readonly ?DateTimeImmutable $retriedAt = null,
        public readonly int $firstAttempt = 1,
        public readonly ?int $fence = null,
    ) {
    }

    /** The number of this attempt, counted from 1 again after a person's retry. */
    public function attemptSinceRetry(): int
    {
        return $this->attempt - $this->firstAttempt + 1;
    }
}
