<?php

declare(strict_types=1);

namespace SymfonyApp;

use Psr\Container\ContainerInterface;
use Symfony\Component\Console\Command\Command;
use Symfony\Component\Console\Input\InputArgument;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Output\OutputInterface;
use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\MessageBusInterface;
use Symfony\Component\Messenger\Stamp\BusNameStamp;
use Symfony\Component\Messenger\Stamp\DelayStamp;

/** `bin/console scenario NAME...` calls the private methods of those names. */
final class ScenarioCommand extends Command
{
    public function __construct(
        private readonly MessageBusInterface $bus,
        private readonly Doctrine $doctrine,
        private readonly ContainerInterface $transports,
    ) {
        parent::__construct('scenario');
        $this->addArgument('names', InputArgument::IS_ARRAY);
    }

    protected function execute(InputInterface $input, OutputInterface $output): int
    {
        foreach ($input->getArgument('names') as $name) {
            $this->$name();
        }

        return self::SUCCESS;
    }

    private function plain(): void
    {
        $this->bus->dispatch(new Probe('plain'));
    }

    private function kinds(): void
    {
        $this->bus->dispatch(new Probe('parent', ['dispatch']));
        $this->bus->dispatch(new Probe('binary', ['succeed', "\xFF\x00"]));
        $this->bus->dispatch(new Bulk('good bulk', true));
        $this->bus->dispatch(new Bulk('bad bulk', false));
    }

    private function transactions(): void
    {
        $connection = $this->doctrine->getConnection();
        $connection->beginTransaction();
        $this->bus->dispatch(new Probe('rolled back'));
        $connection->rollBack();

        $connection->transactional(fn () => $this->bus->dispatch(new Probe('committed')));
    }

    private function retries(): void
    {
        $this->bus->dispatch(new Probe('third try', ['throw', 'throw']));
        $this->bus->dispatch(new Probe('exhausted', ['throw', 'throw', 'throw', 'throw']));
        $this->bus->dispatch(new Probe('unrecoverable', ['give up']));
        $this->bus->dispatch(new Probe('recoverable', array_fill(0, 4, 'recover')));
        $this->send('Many Tries', new Probe('twelve tries', array_fill(0, 11, 'throw')));
    }

    private function waits(): void
    {
        $this->bus->dispatch(new Probe('delayed'), [new DelayStamp(3_600_000)]);
        $this->send('slow', new Probe('backoff', ['throw']));
    }

    private function deaths(): void
    {
        $this->bus->dispatch(new Probe('killed once', ['die']));
        $this->bus->dispatch(new Probe('killed at last', ['throw', 'throw', 'die']));
    }

    private function state(): void
    {
        $this->bus->dispatch(new Probe('state', ['fill basket+pid+throw', 'fill basket+pid']));
    }

    private function pid(): void
    {
        $this->bus->dispatch(new Probe('pid', array_fill(0, 9, 'pid')));
    }

    private function stopping(): void
    {
        $this->bus->dispatch(new Probe('stopping', ['stop']));
    }

    private function hanging(): void
    {
        $this->bus->dispatch(new Probe('hanging', ['hang']));
    }

    private function size(): void
    {
        echo 'size ', $this->transports->get('async')->getMessageCount(), "\n";
    }

    private function send(string $transport, Probe $probe): void
    {
        $this->transports->get($transport)->send(new Envelope($probe, [new BusNameStamp('messenger.bus.default')]));
    }
}
