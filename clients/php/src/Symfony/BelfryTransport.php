<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Belfry\Producer;
use Exception;
use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Exception\LogicException;
use Symfony\Component\Messenger\Exception\MessageDecodingFailedException;
use Symfony\Component\Messenger\Exception\TransportException;
use Symfony\Component\Messenger\Stamp\DelayStamp;
use Symfony\Component\Messenger\Transport\Receiver\MessageCountAwareInterface;
use Symfony\Component\Messenger\Transport\Serialization\SerializerInterface;
use Symfony\Component\Messenger\Transport\TransportInterface;

/** Sends messages to Belfry as jobs of one type. Only belfry:work receives them. */
final class BelfryTransport implements TransportInterface, MessageCountAwareInterface
{
    public function __construct(
        private readonly string $type,
        private readonly Producer $producer,
        private readonly SerializerInterface $serializer,
    ) {
    }

    public function send(Envelope $envelope): Envelope
    {
        $delay = ($envelope->last(DelayStamp::class)?->getDelay() ?? 0) / 1000;

        // Messenger retries by sending the envelope again. In Belfry that is the same job's next attempt.
        $delivery = $envelope->last(Delivery::class);
        if ($delivery?->isRetry($this, $envelope)) {
            $delivery->retry($envelope, $delay);

            return $envelope;
        }

        $payload = $this->encode($envelope);
        try {
            $this->producer->add($this->type, $payload, $envelope->getMessage()::class, (int) ceil($delay));
        } catch (Exception $e) {
            throw new TransportException($e->getMessage(), 0, $e);
        }

        return $envelope;
    }

    public function get(): never
    {
        throw $this->notAReceiver();
    }

    public function ack(Envelope $envelope): never
    {
        throw $this->notAReceiver();
    }

    public function reject(Envelope $envelope): never
    {
        throw $this->notAReceiver();
    }

    public function getMessageCount(): int
    {
        return $this->producer->count($this->type)['pending'];
    }

    /**
     * @return array<string, mixed> A job's payload.
     *
     * @internal
     */
    public function encode(Envelope $envelope): array
    {
        $encoded = $this->serializer->encode($envelope);
        // JSON cannot hold what a binary serializer writes.
        if (preg_match('//u', $encoded['body']) !== 1) {
            return ['body' => base64_encode($encoded['body']), 'base64' => true] + $encoded;
        }

        return $encoded;
    }

    /** @internal */
    public function decode(mixed $payload): Envelope
    {
        if (!is_string($payload['body'] ?? null)) {
            throw new MessageDecodingFailedException("the payload has no body: send messages to $this->type on a bus");
        }

        return $this->serializer->decode([
            'body' => isset($payload['base64']) ? base64_decode($payload['body']) : $payload['body'],
            'headers' => $payload['headers'] ?? [],
        ]);
    }

    private function notAReceiver(): LogicException
    {
        return new LogicException(
            "Belfry hands out the jobs of $this->type. "
            . 'In place of messenger:consume, run "bin/console belfry:work" as a pool in belfry.yaml.',
        );
    }
}
