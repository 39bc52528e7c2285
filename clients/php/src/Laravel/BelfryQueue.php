<?php

declare(strict_types=1);

namespace Belfry\Laravel;

use Belfry\JobType;
use Belfry\NewJob;
use Belfry\Producer;
use DateInterval;
use DateTimeInterface;
use Illuminate\Contracts\Queue\Queue as QueueContract;
use Illuminate\Queue\Queue;
use LogicException;

/** The queue driver. Its parameters are as loose as those of Laravel's contract, which declares no types. */
final class BelfryQueue extends Queue implements QueueContract
{
    public function __construct(
        private readonly Producer $producer,
        private readonly string $defaultQueue,
        bool $afterCommit,
    ) {
        $this->dispatchAfterCommit = $afterCommit;
    }

    public function push(mixed $job, mixed $data = '', mixed $queue = null): ?string
    {
        return $this->enqueue($job, $data, $queue, null);
    }

    public function later(mixed $delay, mixed $job, mixed $data = '', mixed $queue = null): ?string
    {
        return $this->enqueue($job, $data, $queue, $delay);
    }

    /**
     * Returns the payload's UUID: a job in the inbox has no id yet.
     *
     * @param array{delay?: DateTimeInterface|DateInterval|int|null} $options
     */
    public function pushRaw(mixed $payload, mixed $queue = null, array $options = []): ?string
    {
        $fields = json_decode($payload, true);
        $this->producer->addAll([$this->newJob($payload, $fields, $queue, $options['delay'] ?? null)]);

        return $fields['uuid'] ?? null;
    }

    /** Like the database driver's, it raises no JobQueued event for the jobs that it adds at once. */
    public function bulk(mixed $jobs, mixed $data = '', mixed $queue = null): void
    {
        $batch = [];
        foreach ((array) $jobs as $job) {
            $delay = $job->delay ?? null;
            if ($this->shouldDispatchAfterCommit($job)) {
                $this->enqueue($job, $data, $queue, $delay);
                continue;
            }
            $payload = $this->createPayload($job, $this->queueName($queue), $data, $delay);
            $batch[] = $this->newJob($payload, json_decode($payload, true), $queue, $delay);
        }
        $this->producer->addAll($batch);
    }

    public function pop(mixed $queue = null): never
    {
        throw new LogicException(
            "Belfry hands out the jobs of the connection $this->connectionName. "
            . 'In place of queue:work, run "php artisan belfry:work" as a pool in belfry.yaml.',
        );
    }

    public function size(mixed $queue = null): int
    {
        return array_sum($this->producer->count($this->type($queue)));
    }

    /** Includes the delayed jobs, which Belfry does not count apart. */
    public function pendingSize(mixed $queue = null): int
    {
        return $this->producer->count($this->type($queue))['pending'];
    }

    /** They are in pendingSize(). */
    public function delayedSize(mixed $queue = null): int
    {
        return 0;
    }

    public function reservedSize(mixed $queue = null): int
    {
        return $this->producer->count($this->type($queue))['processing'];
    }

    /** Not known, as with Laravel's SQS driver. */
    public function creationTimeOfOldestPendingJob(mixed $queue = null): ?int
    {
        return null;
    }

    /** @return array<string, mixed> */
    protected function createPayloadArray(mixed $job, mixed $queue, mixed $data = ''): array
    {
        return parent::createPayloadArray($job, $queue, $data) + [
            // Newer versions of Laravel set it themselves.
            'createdAt' => $this->currentTime(),
            // The job's type has lost the queue's exact name.
            'belfry' => ['connection' => $this->connectionName, 'queue' => $queue],
        ];
    }

    private function enqueue(mixed $job, mixed $data, mixed $queue, mixed $delay): ?string
    {
        return $this->enqueueUsing(
            $job,
            $this->createPayload($job, $this->queueName($queue), $data, $delay),
            $queue,
            $delay,
            fn (string $payload) => $this->pushRaw($payload, $queue, ['delay' => $delay]),
        );
    }

    private function newJob(string $payload, mixed $fields, mixed $queue, mixed $delay): NewJob
    {
        $seconds = $delay === null ? 0 : (int) ceil((float) $this->secondsUntil($delay));

        return new NewJob($this->type($queue), $payload, $fields['displayName'] ?? null, $seconds);
    }

    private function type(mixed $queue): string
    {
        return JobType::of('laravel', $this->queueName($queue));
    }

    private function queueName(mixed $queue): string
    {
        return (string) (($queue->value ?? $queue->name ?? $queue) ?: $this->defaultQueue);
    }
}
