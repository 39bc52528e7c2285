<?php

declare(strict_types=1);

namespace SymfonyApp;

use DomainException;
use Symfony\Component\Messenger\Handler\Acknowledger;
use Symfony\Component\Messenger\Handler\BatchHandlerInterface;
use Symfony\Component\Messenger\Handler\BatchHandlerTrait;

final class BulkHandler implements BatchHandlerInterface
{
    use BatchHandlerTrait;

    public function __construct(private readonly Trace $trace)
    {
    }

    public function __invoke(Bulk $message, ?Acknowledger $ack = null): mixed
    {
        return $this->handle($message, $ack);
    }

    /** @param list<array{Bulk, Acknowledger}> $jobs */
    private function process(array $jobs): void
    {
        foreach ($jobs as [$message, $ack]) {
            $this->trace->add($message->name, 'batch of ' . count($jobs));
            if ($message->good) {
                $ack->ack();
            } else {
                $ack->nack(new DomainException('no such order'));
            }
        }
    }
}
