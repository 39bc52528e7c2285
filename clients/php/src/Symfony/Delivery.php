<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Belfry\Call;
use Belfry\Result;
use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Retry\RetryStrategyInterface;
use Symfony\Component\Messenger\Stamp\NonSendableStampInterface;
use Symfony\Component\Messenger\Stamp\RedeliveryStamp;
use Symfony\Component\Messenger\Stamp\TransportMessageIdStamp;
use Throwable;

/**
 * A call on its way through Messenger's worker. It travels as a stamp, notes what the worker decides, and makes the
 * answer from that.
 *
 * @internal
 */
final class Delivery implements NonSendableStampInterface
{
    private const UNHANDLED_DELAY_SECONDS = 10;

    /** Whether the attempt before this one ended without an answer, and was the last that the strategy allows. */
    public bool $lastAttemptWasLost = false;

    private bool $acknowledged = false;
    private string|Throwable|null $error = null;
    private ?Envelope $failed = null;
    private ?Envelope $retried = null;
    private int|float $retryIn = 0;

    public function __construct(private readonly Call $call, private readonly BelfryTransport $transport)
    {
    }

    /** Decodes the message. Its retry count follows Belfry's attempts, which also count a worker's death. */
    public function open(?RetryStrategyInterface $strategy): Envelope
    {
        $envelope = $this->transport->decode($this->call->payload);

        $recorded = RedeliveryStamp::getRetryCountFromEnvelope($envelope);
        if ($recorded < $this->retries()) {
            $lost = $envelope->with(new RedeliveryStamp($this->retries() - 1));
            $this->lastAttemptWasLost = !$strategy?->isRetryable($lost);
        }
        if ($recorded !== $this->retries()) {
            $envelope = $envelope->with(new RedeliveryStamp($this->retries()));
        }

        return $envelope
            ->withoutAll(TransportMessageIdStamp::class)
            ->with($this, new TransportMessageIdStamp($this->call->jobId));
    }

    public function isRetry(BelfryTransport $transport, Envelope $envelope): bool
    {
        return $transport === $this->transport
            && RedeliveryStamp::getRetryCountFromEnvelope($envelope) > $this->retries();
    }

    public function acknowledge(): void
    {
        $this->acknowledged = true;
    }

    /** The first cause given is kept. */
    public function fail(Envelope $envelope, string|Throwable $cause): void
    {
        $this->failed = $envelope;
        $this->error ??= $cause;
    }

    public function retry(Envelope $envelope, int|float $seconds): void
    {
        $this->retried = $envelope;
        $this->retryIn = $seconds;
    }

    /** @return array<string, mixed> */
    public function result(): array
    {
        if ($this->retried !== null) {
            $error = Result::error($this->error ?? 'the message was sent for a retry', $this->retryIn);

            return $error + $this->nextPayload($this->retried);
        }
        if ($this->failed !== null) {
            return Result::failed($this->error) + $this->nextPayload($this->failed);
        }

        return $this->acknowledged ? [] : Result::later(self::UNHANDLED_DELAY_SECONDS, 'a listener held the message');
    }

    /**
     * The envelope's stamps keep the handlers that have finished from running again, also after a person's retry.
     *
     * @return array<string, mixed>
     */
    private function nextPayload(Envelope $envelope): array
    {
        try {
            return ['next_payload' => $this->transport->encode($envelope->withoutAll(self::class))];
        } catch (Throwable $e) {
            echo "The envelope cannot be encoded, so another attempt will run every handler: {$e->getMessage()}\n";

            return [];
        }
    }

    private function retries(): int
    {
        return $this->call->attemptSinceRetry() - 1;
    }
}
