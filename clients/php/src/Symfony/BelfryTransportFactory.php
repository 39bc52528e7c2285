<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Belfry\Api;
use Belfry\Inbox;
use Belfry\JobType;
use Belfry\Producer;
use Doctrine\Persistence\ConnectionRegistry;
use SensitiveParameter;
use Symfony\Component\Messenger\Exception\InvalidArgumentException;
use Symfony\Component\Messenger\Transport\Serialization\SerializerInterface;
use Symfony\Component\Messenger\Transport\TransportFactoryInterface;

/** Reads belfry://CONNECTION?url=…&token=…, in which every part may be left out. */
final class BelfryTransportFactory implements TransportFactoryInterface
{
    private const SCHEME = 'belfry://';

    public function __construct(private readonly ?ConnectionRegistry $doctrine = null)
    {
    }

    /** @param array<string, mixed> $options */
    public function supports(#[SensitiveParameter] string $dsn, array $options): bool
    {
        return str_starts_with($dsn, self::SCHEME);
    }

    /** @param array<string, mixed> $options */
    public function createTransport(
        #[SensitiveParameter] string $dsn,
        #[SensitiveParameter] array $options,
        SerializerInterface $serializer,
    ): BelfryTransport {
        [$connection, $query] = explode('?', substr($dsn, strlen(self::SCHEME)), 2) + ['', ''];
        parse_str($query, $settings);
        $settings += $options;

        $unknown = array_diff(array_keys($settings), ['transport_name', 'url', 'token']);
        if ($unknown !== []) {
            throw new InvalidArgumentException(
                sprintf('A belfry:// transport has the options url and token, not %s.', implode(', ', $unknown)),
            );
        }

        return new BelfryTransport(
            JobType::of('messenger', (string) $settings['transport_name']),
            $this->producer($connection, (string) ($settings['url'] ?? ''), (string) ($settings['token'] ?? '')),
            $serializer,
        );
    }

    private function producer(string $connection, string $url, #[SensitiveParameter] string $token): Producer
    {
        if ($url !== '') {
            return new Api($url, $token);
        }
        if ($this->doctrine === null) {
            throw new InvalidArgumentException(
                'A belfry:// transport needs DoctrineBundle to write to the inbox, or the options url and token.',
            );
        }

        return new Inbox(new DoctrineConnection($this->doctrine->getConnection($connection ?: null)));
    }
}
