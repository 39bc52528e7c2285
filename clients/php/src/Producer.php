<?php

declare(strict_types=1);

namespace Belfry;

use stdClass;

/** A way to add jobs: the Inbox or the Api. */
abstract class Producer
{
    /** These keep a statement under MySQL's packet size, and a request under the API's limits. */
    private const BATCH_JOBS = 1000;
    private const BATCH_BYTES = 2 << 20;

    /**
     * @param mixed $payload Anything that json_encode accepts.
     * @param int $delay In seconds.
     */
    public function add(
        string $type,
        mixed $payload = new stdClass(),
        ?string $label = null,
        int $delay = 0,
        ?string $uniqueKey = null,
        ?int $priority = null,
        ?int $maxAttempts = null,
        ?string $orderKey = null,
    ): void {
        // With its escapes the text is ASCII, which no connection's character set can garble.
        $json = json_encode($payload, JSON_THROW_ON_ERROR | JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES);

        $this->write([new NewJob($type, $json, $label, $delay, $uniqueKey, $priority, $maxAttempts, $orderKey)]);
    }

    /**
     * Adds many jobs with few statements or requests.
     *
     * @param iterable<NewJob> $jobs
     */
    public function addAll(iterable $jobs): void
    {
        $batch = [];
        $bytes = 0;
        foreach ($jobs as $job) {
            $batch[] = $job;
            $bytes += strlen($job->json);
            if (count($batch) === self::BATCH_JOBS || $bytes >= self::BATCH_BYTES) {
                $this->write($batch);
                $batch = [];
                $bytes = 0;
            }
        }
        if ($batch !== []) {
            $this->write($batch);
        }
    }

    /**
     * Counts a type's jobs that have not ended. Those that are not due yet are pending.
     *
     * @return array{pending: int, processing: int}
     */
    abstract public function count(string $type): array;

    /** @param non-empty-list<NewJob> $jobs */
    abstract protected function write(array $jobs): void;
}
