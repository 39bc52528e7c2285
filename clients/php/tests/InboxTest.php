<?php

declare(strict_types=1);

namespace Belfry\Tests;

use Belfry\Inbox;
use Belfry\NewJob;
use PDO;
use PDOException;
use PHPUnit\Framework\TestCase;

final class InboxTest extends TestCase
{
    private Scratch $scratch;
    private Inbox $inbox;

    protected function setUp(): void
    {
        $this->scratch = new Scratch();
        $this->inbox = new Inbox($this->scratch->db);
    }

    public function testWritesEachValueToItsColumn(): void
    {
        $this->inbox->add('mail', ['to' => 'Ž', 'sum' => 1.0], 'Receipt', 30, 'order-7', 0, 3);
        $this->inbox->add('ping', delay: -5, orderKey: '1042');

        $this->assertSame([
            [1, 'mail', '{"to":"\u017d","sum":1.0}', 'Receipt', 'order-7', 0, 3, 30, null],
            [2, 'ping', '{}', null, null, null, null, null, '1042'],
        ], array_map(array_values(...), $this->scratch->inbox()));
    }

    public function testBothKeysAreRefusedBeforeTheCommit(): void
    {
        $this->expectExceptionMessage('a unique key or an order key, not both');

        $this->inbox->add('mail', uniqueKey: '7', orderKey: '7');
    }

    public function testAJobRollsBackWithTheTransaction(): void
    {
        $this->scratch->db->beginTransaction();
        $this->inbox->add('mail');
        $this->assertCount(1, $this->scratch->inbox());
        $this->scratch->db->rollBack();

        $this->assertSame([], $this->scratch->inbox());
    }

    public function testALabelThatDoesNotFitCostsNoJob(): void
    {
        $this->inbox->add('mail', label: str_repeat('ž', 300));
        $this->inbox->add('mail', label: "\xFF");

        $this->assertSame([str_repeat('ž', 191), null], array_column($this->scratch->inbox(), 'label'));
    }

    public function testManyJobsKeepTheirOrder(): void
    {
        $numbers = array_map(strval(...), range(1, 5001));

        $this->inbox->addAll(array_map(fn (string $number) => new NewJob('mail', $number), $numbers));

        $this->assertSame($numbers, array_column($this->scratch->inbox(), 'payload'));
    }

    public function testAPayloadOverTheLimitIsRefusedAtOnce(): void
    {
        $this->inbox->add('mail', str_repeat('a', (1 << 20) - 2));

        $this->expectExceptionMessage('the payload of mail has 1048577 bytes, over the limit of 1 MiB');
        $this->inbox->add('mail', str_repeat('a', (1 << 20) - 1));
    }

    public function testAFailureIsThrownOnASilentConnection(): void
    {
        $this->scratch->db->exec('DROP TABLE belfry_inbox');
        $this->scratch->db->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_SILENT);

        try {
            $this->inbox->add('mail');
            $this->fail('the job was lost silently');
        } catch (PDOException $e) {
            $this->assertStringContainsString('belfry_inbox', $e->getMessage());
        }
        $this->assertSame(PDO::ERRMODE_SILENT, $this->scratch->db->getAttribute(PDO::ATTR_ERRMODE));
    }
}
