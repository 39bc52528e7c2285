<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Psr\Container\ContainerInterface;
use Psr\Log\LoggerInterface;
use Symfony\Component\Console\Command\Command;
use Symfony\Component\Console\Exception\InvalidOptionException;
use Symfony\Component\Console\Exception\LogicException;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Input\InputOption;
use Symfony\Component\Console\Output\OutputInterface;
use Symfony\Component\EventDispatcher\EventDispatcherInterface;
use Symfony\Component\HttpKernel\DependencyInjection\ServicesResetter;
use Symfony\Component\Messenger\Event\WorkerMessageFailedEvent;
use Symfony\Component\Messenger\EventListener\ResetServicesListener;
use Symfony\Component\Messenger\EventListener\SendFailedMessageToFailureTransportListener;
use Symfony\Component\Messenger\MessageBusInterface;
use Symfony\Component\Messenger\Worker;
use Symfony\Contracts\Service\ServiceProviderInterface;

/** Runs Messenger's own worker on the calls of a pool, for all belfry:// transports. */
final class WorkCommand extends Command
{
    public const DESCRIPTION = 'Handle messages as the worker of a Belfry pool';

    public function __construct(
        private readonly ServiceProviderInterface $transports,
        private readonly MessageBusInterface $bus,
        private readonly EventDispatcherInterface $events,
        private readonly ContainerInterface $retryStrategies,
        private readonly ServicesResetter $servicesResetter,
        private readonly ?ContainerInterface $rateLimiters = null,
        private readonly ?LoggerInterface $logger = null,
    ) {
        parent::__construct('belfry:work');
    }

    protected function configure(): void
    {
        $this->setDescription(self::DESCRIPTION);
        $this->addOption('timeout', null, InputOption::VALUE_REQUIRED, 'Seconds for a message, or 0 for no limit', '0');
        $this->addOption('no-reset', null, InputOption::VALUE_NONE, 'Do not reset services after each message');
    }

    protected function execute(InputInterface $input, OutputInterface $output): int
    {
        $timeout = (string) $input->getOption('timeout');
        if (preg_match('/^\d+$/', $timeout) !== 1) {
            throw new InvalidOptionException("--timeout takes whole seconds, not \"$timeout\".");
        }
        $consumer = new Consumer($this->transports, $this->retryStrategies, (int) $timeout);
        $receivers = $consumer->receivers();
        if ($receivers === []) {
            throw new LogicException('There is no transport: add one with the DSN belfry:// to messenger.yaml.');
        }

        $this->events->addSubscriber($consumer);
        if (!$input->getOption('no-reset')) {
            $this->events->addSubscriber(new ResetServicesListener($this->servicesResetter));
        }
        $this->turnOffFailureTransports();

        $limiters = $this->rateLimitersOf(array_keys($receivers));
        $worker = new Worker($receivers, new DeliveryBus($this->bus), $this->events, $this->logger, $limiters);
        $worker->run(['sleep' => 0]);
        $consumer->finish();

        return self::SUCCESS;
    }

    /** A copy in a failure transport would offer a second way to retry the message. */
    private function turnOffFailureTransports(): void
    {
        foreach ($this->events->getListeners(WorkerMessageFailedEvent::class) as $listener) {
            if (is_array($listener) && $listener[0] instanceof SendFailedMessageToFailureTransportListener) {
                $this->events->removeListener(WorkerMessageFailedEvent::class, $listener);
            }
        }
    }

    /**
     * @param list<string> $transportNames
     * @return array<string, object> Empty on Messenger 5.4, which has none.
     */
    private function rateLimitersOf(array $transportNames): array
    {
        $limiters = [];
        foreach ($transportNames as $name) {
            if ($this->rateLimiters?->has($name)) {
                $limiters[$name] = $this->rateLimiters->get($name);
            }
        }

        return $limiters;
    }
}
