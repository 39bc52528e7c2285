<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Symfony\Component\DependencyInjection\Argument\ServiceLocatorArgument;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\ContainerInterface;
use Symfony\Component\DependencyInjection\Reference;
use Symfony\Component\HttpKernel\Bundle\Bundle;

/** Adds the Messenger transport belfry:// and the command belfry:work. */
final class BelfryBundle extends Bundle implements CompilerPassInterface
{
    public function build(ContainerBuilder $container): void
    {
        // Before the passes that collect commands and transport factories.
        $container->addCompilerPass($this, priority: 10);
    }

    public function process(ContainerBuilder $container): void
    {
        if (!$container->has('messenger.routable_message_bus')) {
            return;
        }
        $container->register('belfry.transport_factory', BelfryTransportFactory::class)
            ->setArguments([self::optional('doctrine')])
            ->addTag('messenger.transport_factory');

        $transports = [];
        foreach ($container->findTaggedServiceIds('messenger.receiver') as $id => $tags) {
            $transports[$tags[0]['alias'] ?? $id] = new Reference($id);
        }
        $container->register('belfry.work_command', WorkCommand::class)
            ->setArguments([
                new ServiceLocatorArgument($transports),
                new Reference('messenger.routable_message_bus'),
                new Reference('event_dispatcher'),
                new Reference('messenger.retry_strategy_locator'),
                new Reference('services_resetter'),
                self::optional('messenger.rate_limiter_locator'),
                self::optional('logger'),
            ])
            ->addTag('console.command', ['command' => 'belfry:work', 'description' => WorkCommand::DESCRIPTION])
            ->addTag('monolog.logger', ['channel' => 'messenger']);
    }

    private static function optional(string $service): Reference
    {
        return new Reference($service, ContainerInterface::NULL_ON_INVALID_REFERENCE);
    }
}
