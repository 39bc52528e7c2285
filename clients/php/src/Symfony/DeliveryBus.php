<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Exception\UnrecoverableMessageHandlingException;
use Symfony\Component\Messenger\MessageBusInterface;
use Symfony\Component\Messenger\Stamp\AckStamp;
use Symfony\Component\Messenger\Stamp\FlushBatchHandlersStamp;
use Symfony\Component\Messenger\Stamp\NoAutoAckStamp;

/**
 * The bus that Messenger's worker gets. It sees to it that each message has its outcome when dispatch() ends.
 *
 * @internal
 */
final class DeliveryBus implements MessageBusInterface
{
    public function __construct(private readonly MessageBusInterface $bus)
    {
    }

    public function dispatch(object $message, array $stamps = []): Envelope
    {
        $envelope = Envelope::wrap($message, $stamps);
        // Thrown here, it reaches the listeners of WorkerMessageFailedEvent like any other failure.
        if ($envelope->last(Delivery::class)?->lastAttemptWasLost) {
            throw new UnrecoverableMessageHandlingException('the worker died or timed out in the last attempt');
        }

        $envelope = $this->bus->dispatch($envelope);

        // A batch handler would wait for more messages, and none comes before this one is answered.
        if ($envelope->last(NoAutoAckStamp::class) !== null) {
            $this->bus->dispatch($envelope->withoutAll(AckStamp::class)->with(new FlushBatchHandlersStamp(true)));
        }

        return $envelope->withoutAll(NoAutoAckStamp::class);
    }
}
