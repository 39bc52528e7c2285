<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Transport\Receiver\ReceiverInterface;

/**
 * Stands for one transport in Messenger's worker, which picks handlers and the retry strategy by a receiver's name.
 *
 * @internal
 */
final class CallReceiver implements ReceiverInterface
{
    public function __construct(private readonly string $transportName, private readonly Consumer $consumer)
    {
    }

    /** @return list<Envelope> */
    public function get(): array
    {
        return $this->consumer->poll($this->transportName);
    }

    public function ack(Envelope $envelope): void
    {
        $envelope->last(Delivery::class)?->acknowledge();
    }

    public function reject(Envelope $envelope): void
    {
        $envelope->last(Delivery::class)?->fail($envelope, 'the message was rejected');
    }
}
