<?php

declare(strict_types=1);

namespace SymfonyApp;

use Belfry\Symfony\BelfryBundle;
use Symfony\Bundle\FrameworkBundle\FrameworkBundle;
use Symfony\Component\Config\Loader\LoaderInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Reference;
use Symfony\Component\HttpKernel\Kernel as BaseKernel;
use Symfony\Component\Messenger\Event\WorkerMessageFailedEvent;

final class Kernel extends BaseKernel
{
    public function registerBundles(): iterable
    {
        return [new FrameworkBundle(), new BelfryBundle()];
    }

    public function getProjectDir(): string
    {
        return getcwd();
    }

    public function registerContainerConfiguration(LoaderInterface $loader): void
    {
        $loader->load(function (ContainerBuilder $container): void {
            $container->loadFromExtension('framework', ['secret' => 'for the tests', 'messenger' => [
                'failure_transport' => 'failed',
                'transports' => [
                    'async' => self::transport(retries: 2, delay: 1),
                    'Many Tries' => self::transport(retries: 11, delay: 1),
                    'slow' => self::transport(retries: 2, delay: 7_200_500),
                    'failed' => '%env(MESSENGER_TRANSPORT_DSN)%',
                    'now' => 'sync://',
                ],
                'routing' => [Probe::class => 'async', Bulk::class => 'async'],
            ]]);
            $this->registerServices($container);
        });
    }

    /** @return array<string, mixed> */
    private static function transport(int $retries, int $delay): array
    {
        return [
            'dsn' => '%env(MESSENGER_TRANSPORT_DSN)%',
            'retry_strategy' => ['max_retries' => $retries, 'delay' => $delay, 'multiplier' => 1],
        ];
    }

    private function registerServices(ContainerBuilder $container): void
    {
        $container->register(Doctrine::class)->setArguments(['%env(DATABASE_URL)%']);
        $container->setAlias('doctrine', Doctrine::class);
        $container->autowire(Trace::class);
        $container->autowire(ProbeHandlers::class)
            ->addTag('messenger.message_handler', ['handles' => Probe::class, 'method' => 'act'])
            ->addTag('messenger.message_handler', ['handles' => Probe::class, 'method' => 'audit'])
            ->addTag('kernel.event_listener', ['event' => WorkerMessageFailedEvent::class, 'method' => 'onFailed'])
            ->addTag('kernel.reset', ['method' => 'emptyBasket']);
        $container->autowire(BulkHandler::class)->addTag('messenger.message_handler');
        $container->autowire(ScenarioCommand::class)
            ->setArgument('$transports', new Reference('messenger.receiver_locator'))
            ->addTag('console.command', ['command' => 'scenario']);
    }
}
