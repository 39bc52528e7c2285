<?php

declare(strict_types=1);

namespace Belfry\Tests;

use PHPUnit\Framework\TestCase;

/** The lines that belfry:work prints. The tests under e2e/ show what Belfry makes of them. */
final class SymfonyTest extends TestCase
{
    private const CONSOLE = __DIR__ . '/apps/symfony/console.php';

    private static ?Scratch $app;

    public static function setUpBeforeClass(): void
    {
        self::$app = new Scratch();
        self::$app->db->exec('CREATE TABLE shop_trace (id INTEGER PRIMARY KEY, name TEXT, event TEXT)');
    }

    public static function tearDownAfterClass(): void
    {
        self::$app = null;
    }

    protected function setUp(): void
    {
        self::$app->env['MESSENGER_TRANSPORT_DSN'] = 'belfry://default';
        self::$app->db->exec('DELETE FROM shop_trace; DELETE FROM belfry_inbox');
    }

    public function testARetryIsAnAnswerAndNoNewJob(): void
    {
        $job = $this->lastJobOf('waits');
        $worker = $this->work();

        $answer = $worker->call($job + ['max_attempts' => 10]);
        $this->assertSame(['timeout' => 0, 'max_attempts' => 10], $worker->limits);
        $this->assertSame('DomainException: no such order', $answer['message']);
        // Newer versions of Messenger add a jitter of a tenth.
        $this->assertEqualsWithDelta(7200.5, $answer['retry_in'], 721);
        $this->assertArrayNotHasKey('permanent', $answer);

        $this->assertSame([], $worker->call(['attempt' => 2, 'payload' => $answer['next_payload']] + $job));
        $this->assertSame(['start', 'audit', 'start'], self::$app->trace('backoff'));
        $this->assertSame([3600, null], array_column(self::$app->inbox(), 'delay_seconds'));
        $this->assertSame(0, $worker->end());
    }

    public function testAWorkerThatStopsAnswersFirst(): void
    {
        $worker = $this->work('--timeout=90');

        $answer = $worker->call($this->lastJobOf('stopping'));

        $this->assertTrue($answer['retire']);
        $this->assertSame(90, $worker->limits['timeout']);
        $this->assertSame(0, $worker->end());
    }

    public function testACallThatIsNoMessageFailsAlone(): void
    {
        $job = $this->lastJobOf('plain');
        $worker = $this->work();
        $renamed = ['body' => str_replace('Probe', 'Gone1', $job['payload']['body'])];
        $faults = [
            'no belfry:// transport for the type messenger.other' => ['task' => 'messenger.other'],
            'no belfry:// transport for the type messenger.now' => ['task' => 'messenger.now'],
            'the payload has no body' => ['payload' => ['order' => 7]],
            'Gone1" not found' => ['payload' => $renamed],
        ];

        foreach ($faults as $message => $fault) {
            $answer = $worker->call($fault + $job);
            $this->assertStringContainsString($message, $answer['message']);
            $this->assertTrue($answer['permanent']);
        }
        $this->assertSame([], $worker->call($job));
    }

    public function testAnUnknownOptionIsNamed(): void
    {
        self::$app->env['MESSENGER_TRANSPORT_DSN'] = 'belfry://default?auto_setup=0';

        $this->assertStringContainsString('not auto_setup', self::$app->run(1, self::CONSOLE, 'scenario', 'plain'));
    }

    public function testMessengerConsumePointsToBelfryWork(): void
    {
        $said = self::$app->run(1, self::CONSOLE, 'messenger:consume', 'async');

        $this->assertStringContainsString('Belfry hands out the jobs of messenger.async', $said);
    }

    private function work(string ...$options): Process
    {
        return self::$app->start(self::CONSOLE, 'belfry:work', ...$options);
    }

    /** @return array<string, mixed> */
    private function lastJobOf(string $scenario): array
    {
        self::$app->run(0, self::CONSOLE, 'scenario', $scenario);
        $row = array_slice(self::$app->inbox(), -1)[0];

        return ['task' => $row['type'], 'payload' => json_decode($row['payload'], true)];
    }
}
