<?php

declare(strict_types=1);

namespace Belfry;

use InvalidArgumentException;

/** A job that is yet to be added. What it leaves null comes from its type. */
final class NewJob
{
    private const MAX_PAYLOAD_BYTES = 1 << 20;
    private const MAX_KEY_BYTES = 191;

    public readonly ?string $label;

    /**
     * @param string $json The payload, already encoded.
     * @param ?string $label Shown in lists, and cut to 191 characters.
     * @param int $delay In seconds.
     * @param ?string $orderKey Jobs with one such key run one at a time, in the order in which they were added.
     */
    public function __construct(
        public readonly string $type,
        public readonly string $json,
        ?string $label = null,
        public readonly int $delay = 0,
        public readonly ?string $uniqueKey = null,
        public readonly ?int $priority = null,
        public readonly ?int $maxAttempts = null,
        public readonly ?string $orderKey = null,
    ) {
        // Belfry would refuse these only after the caller's transaction has committed.
        if (($orderKey ?? '') !== '' && ($uniqueKey ?? '') !== '') {
            throw new InvalidArgumentException("give a job of $type a unique key or an order key, not both");
        }
        if (strlen($orderKey ?? '') > self::MAX_KEY_BYTES) {
            throw new InvalidArgumentException(
                sprintf('the order key of %s has %d bytes, over the limit of 191', $label ?? $type, strlen($orderKey)),
            );
        }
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
            'order_key' => $this->orderKey,
            'priority' => $this->priority,
            'max_attempts' => $this->maxAttempts,
        ];
    }
}
