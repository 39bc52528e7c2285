<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Belfry\Call;
use Belfry\Channel;
use Belfry\JobType;
use Belfry\Result;
use Psr\Container\ContainerInterface;
use Symfony\Component\EventDispatcher\EventSubscriberInterface;
use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Event\WorkerMessageFailedEvent;
use Symfony\Component\Messenger\Event\WorkerRunningEvent;
use Symfony\Component\Messenger\Event\WorkerStartedEvent;
use Symfony\Component\Messenger\Exception\HandlerFailedException;
use Symfony\Component\Messenger\Worker;
use Symfony\Contracts\Service\ServiceProviderInterface;
use Throwable;

/**
 * Feeds Belfry's calls to Messenger's worker as that polls its receivers.
 *
 * A new call first waits out one idle round, in which the listener of messenger:stop-workers can stop the worker. The
 * next round delivers it. The poll after that answers it: by then the services are reset, and the worker has not
 * stopped. If it does stop, finish() answers, and asks for another worker.
 *
 * @internal
 */
final class Consumer implements EventSubscriberInterface
{
    private readonly Channel $channel;
    private Worker $worker;

    /** @var array<string, string> The transports' names by job type. */
    private array $names = [];

    private ?Call $call = null;
    private bool $idleRoundIsOver = false;
    private ?Delivery $delivery = null;

    /** @param int $timeout Seconds for each message, or 0 for no limit. */
    public function __construct(
        private readonly ServiceProviderInterface $transports,
        private readonly ContainerInterface $retryStrategies,
        private readonly int $timeout,
    ) {
        $this->channel = new Channel();
        foreach (array_keys($transports->getProvidedServices()) as $name) {
            $this->names[JobType::of('messenger', (string) $name)] = (string) $name;
        }
    }

    public static function getSubscribedEvents(): array
    {
        return [
            WorkerStartedEvent::class => ['onStarted', -4096],
            WorkerRunningEvent::class => ['onRunning', 4096],
            WorkerMessageFailedEvent::class => ['onFailed', 4096],
        ];
    }

    /** @return array<string, CallReceiver> */
    public function receivers(): array
    {
        $receivers = [];
        foreach ($this->names as $name) {
            $receivers[$name] = new CallReceiver($name, $this);
        }

        return $receivers;
    }

    public function onStarted(WorkerStartedEvent $event): void
    {
        $this->worker = $event->getWorker();
        // Belfry sends TERM to end the message in hand, which Messenger's handler would let finish.
        if (function_exists('pcntl_signal')) {
            pcntl_signal(SIGTERM, SIG_DFL);
        }
        $this->channel->ready();
    }

    public function onRunning(): void
    {
        $this->idleRoundIsOver = true;
    }

    public function onFailed(WorkerMessageFailedEvent $event): void
    {
        $error = $event->getThrowable();
        $cause = $error instanceof HandlerFailedException ? $error->getPrevious() : $error;
        echo $cause, "\n";
        $this->delivery?->fail($event->getEnvelope(), $cause);
    }

    /** @return list<Envelope> */
    public function poll(string $transportName): array
    {
        if ($this->delivery !== null) {
            $this->answer($this->delivery->result());
        }
        if ($this->call === null) {
            $this->awaitCall();
        }
        // A call that no transport is for goes to the first that polls, to be refused.
        if (!$this->idleRoundIsOver || ($this->names[$this->call->task] ?? $transportName) !== $transportName) {
            return [];
        }

        return $this->deliver($this->call, $transportName);
    }

    /** Answers the call in hand, if the worker has stopped with one. */
    public function finish(): void
    {
        if ($this->call !== null) {
            $result = $this->delivery?->result() ?? Result::later(0, 'the worker was asked to stop');
            $this->answer($result + ['retire' => true]);
        }
    }

    private function awaitCall(): void
    {
        $this->call = $this->channel->receive();
        $this->idleRoundIsOver = false;
        if ($this->call === null) {
            $this->worker->stop();
        }
    }

    /** @return list<Envelope> */
    private function deliver(Call $call, string $name): array
    {
        $transport = isset($this->names[$call->task]) ? $this->transports->get($name) : null;
        if (!$transport instanceof BelfryTransport) {
            $this->answer(Result::failed("the application has no belfry:// transport for the type $call->task"));

            return [];
        }
        $this->channel->limit($call, $this->timeout, null);

        $delivery = new Delivery($call, $transport);
        try {
            $envelope = $delivery->open($this->retryStrategies->has($name) ? $this->retryStrategies->get($name) : null);
        } catch (Throwable $e) {
            $this->answer(Result::failed($e));

            return [];
        }
        $this->delivery = $delivery;

        return [$envelope];
    }

    /** @param array<string, mixed> $result */
    private function answer(array $result): void
    {
        $this->channel->answer($this->call, $result);
        $this->call = null;
        $this->delivery = null;
    }
}
