<?php

declare(strict_types=1);

namespace Belfry\Laravel;

use Belfry\Call;
use Belfry\Result;
use Illuminate\Container\Container;
use Illuminate\Contracts\Queue\Job as JobContract;
use Illuminate\Queue\Jobs\Job;
use Illuminate\Support\Str;
use Throwable;

/** A call as Laravel's worker sees it. It notes what the worker decides, and makes the answer from that. */
final class BelfryJob extends Job implements JobContract
{
    private string|Throwable|null $failure = null;
    private int $releaseDelay = 0;

    public function __construct(Container $container, public readonly Call $call)
    {
        $this->container = $container;
        // A payload that was pushed raw, as by queue:retry, does not say where it went.
        $this->connectionName = $call->payload['belfry']['connection'] ?? 'belfry';
        $this->queue = $call->payload['belfry']['queue'] ?? Str::after($call->task, 'laravel.');
    }

    public function getJobId(): string
    {
        return (string) $this->call->jobId;
    }

    public function getRawBody(): string
    {
        return json_encode($this->call->payload, JSON_THROW_ON_ERROR | JSON_PRESERVE_ZERO_FRACTION);
    }

    /** @return array<string, mixed> */
    public function payload(): array
    {
        return $this->call->payload;
    }

    /** A person's retry starts the count again, as queue:retry does. */
    public function attempts(): int
    {
        return $this->call->attemptSinceRetry();
    }

    /** After a person's retry the job has as long again as it had when it was dispatched. */
    public function retryUntil(): ?int
    {
        $deadline = (int) parent::retryUntil();
        if ($deadline === 0 || $this->call->retriedAt === null) {
            return $deadline ?: null;
        }
        $allowed = $deadline - ($this->call->payload['createdAt'] ?? $deadline);

        return $this->call->retriedAt->getTimestamp() + $allowed;
    }

    public function fire(): void
    {
        try {
            parent::fire();
        } finally {
            $leftOpen = $this->rollBackTransactions();
        }
        if ($leftOpen && !$this->released) {
            $this->failure ??= 'the job left a database transaction open, so its writes were rolled back';
        }
    }

    public function release(mixed $delay = 0): void
    {
        parent::release($delay);
        $this->releaseDelay = (int) $this->secondsUntil($delay);
    }

    public function fail(mixed $e = null): void
    {
        // For Laravel a job that is deleted can no longer fail.
        if (!$this->isDeleted()) {
            $this->failure = $e ?? 'the job called fail()';
        }
        parent::fail($e);
    }

    /**
     * Says whether one was open. It would swallow the writes of failed(), and those of every later job.
     *
     * @internal
     */
    public function rollBackTransactions(): bool
    {
        $wasOpen = false;
        foreach ($this->container->make('db')->getConnections() as $connection) {
            if ($connection->transactionLevel() > 0) {
                $connection->rollBack(0);
                $wasOpen = true;
            }
        }

        return $wasOpen;
    }

    /**
     * @param string|Throwable|null $error What ended the attempt early, if anything did.
     * @return array<string, mixed>
     *
     * @internal
     */
    public function result(string|Throwable|null $error): array
    {
        return match (true) {
            $this->failure !== null => Result::failed($this->failure),
            $this->released && $error !== null => Result::error($error, $this->releaseDelay),
            $this->released => Result::later($this->releaseDelay, 'the job was released') + ['uses_attempt' => true],
            $error !== null && !$this->deleted => Result::error($error),
            default => [],
        };
    }
}
