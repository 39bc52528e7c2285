<?php

declare(strict_types=1);

namespace Belfry;

use InvalidArgumentException;

/** A job that is yet to be added. What it leaves null comes from its type. */
final class NewJob
{
    private const MAX_PAYLOAD_BYTES = 1 << 20;

    public readonly ?string $label;

    /**
     * @param string $json The payload, already encoded.
     * @param ?string $label Shown in lists, and cut to 191 characters.
     * @param int $delay In seconds.
     */
    public function __construct(
        public readonly string $type,
        public readonly string $json,
        ?string $label = null,
        public readonly int $delay = 0,
        public readonly ?string $uniqueKey = null,
        public readonly ?int $priority = null,
        public readonly ?int $maxAttempts = null,
    ) {
        // Belfry would refuse it only after the caller's transaction has committed.
        if (strlen($json) > self::MAX_PAYLOAD_BYTES) {
            throw new InvalidArgumentException(
                sprintf('the payload of %s has %d bytes, over the limit of 1 MiB', $label ?? $type, strlen($json)),
            );
        }
        // A label that is not UTF-8 does not match, and is not worth losing the job for.
        $this->label = preg_match('/^.{1,191}/su', $label ?? '', $start) === 1 ? $start[0] : null;
    }

    /**
     * The values besides the type and the payload, under the names that the inbox and the API share.
     *
     * @return array<string, string|int|null>
     */
    public function options(): array
    {
        return [
            'label' => $this->label,
            'delay_seconds' => $this->delay > 0 ? $this->delay : null,
            'unique_key' => $this->uniqueKey,
            'priority' => $this->priority,
            'max_attempts' => $this->maxAttempts,
        ];
    }
}
