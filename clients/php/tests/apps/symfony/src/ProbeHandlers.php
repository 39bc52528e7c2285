<?php

declare(strict_types=1);

namespace SymfonyApp;

use DomainException;
use Symfony\Component\Messenger\Event\WorkerMessageFailedEvent;
use Symfony\Component\Messenger\Exception\RecoverableMessageHandlingException;
use Symfony\Component\Messenger\Exception\StopWorkerException;
use Symfony\Component\Messenger\Exception\UnrecoverableMessageHandlingException;
use Symfony\Component\Messenger\MessageBusInterface;

/** Two handlers of one message, a listener and a service with state. */
final class ProbeHandlers
{
    private int $basket = 0;

    public function __construct(private readonly Trace $trace, private readonly MessageBusInterface $bus)
    {
    }

    public function act(Probe $probe): void
    {
        $step = $probe->steps[$this->trace->starts($probe->name)] ?? 'succeed';
        $this->trace->add($probe->name, 'start');
        foreach (explode('+', $step) as $action) {
            match ($action) {
                'succeed' => null,
                'throw' => throw new DomainException('no such order'),
                'recover' => throw new RecoverableMessageHandlingException('the ERP is busy'),
                'give up' => throw new UnrecoverableMessageHandlingException('the card is refused'),
                'stop' => throw new StopWorkerException(),
                'hang' => sleep(600),
                'die' => posix_kill(getmypid(), SIGKILL),
                'dispatch' => $this->bus->dispatch(new Probe("child of $probe->name")),
                'pid' => $this->trace->add($probe->name, 'pid ' . getmypid()),
                'fill basket' => $this->trace->add($probe->name, 'basket of ' . ++$this->basket),
            };
        }
    }

    public function audit(Probe $probe): void
    {
        $this->trace->add($probe->name, 'audit');
    }

    public function onFailed(WorkerMessageFailedEvent $event): void
    {
        if (!$event->willRetry()) {
            $this->trace->add($event->getEnvelope()->getMessage()->name, 'failed');
        }
    }

    public function emptyBasket(): void
    {
        $this->basket = 0;
    }
}
