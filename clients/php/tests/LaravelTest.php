<?php

declare(strict_types=1);

namespace Belfry\Tests;

use PHPUnit\Framework\TestCase;

/** The lines that belfry:work prints. The tests under e2e/ show what Belfry makes of them. */
final class LaravelTest extends TestCase
{
    private const ARTISAN = __DIR__ . '/apps/laravel/artisan.php';
    private const THROWN = ['status' => 'error', 'message' => 'DomainException: no such order'];

    private static ?Scratch $app;

    public static function setUpBeforeClass(): void
    {
        self::$app = new Scratch(['QUEUE_CONNECTION' => 'belfry']);
        self::$app->run(0, self::ARTISAN, 'tables');
        self::$app->run(0, self::ARTISAN, 'scenario', 'limits');
    }

    public static function tearDownAfterClass(): void
    {
        self::$app = null;
    }

    protected function setUp(): void
    {
        self::$app->db->exec('DELETE FROM shop_trace');
    }

    public function testAJobsOwnSettingsComeBeforeLaravelsDefaults(): void
    {
        $worker = $this->work();

        $this->assertSame(self::THROWN + ['permanent' => true], $worker->call($this->job('defaults')));
        $this->assertSame(['timeout' => 65, 'max_attempts' => 2], $worker->limits);
        $this->assertStringContainsString('LaravelApp\Probe->handle()', $worker->output);

        $this->assertSame(self::THROWN + ['retry_in' => 10], $worker->call($this->job('own')));
        $this->assertSame(['timeout' => 905, 'max_attempts' => 4], $worker->limits);

        $this->assertSame(
            ['status' => 'later', 'retry_in' => 30, 'message' => 'the job was released', 'uses_attempt' => true],
            $worker->call(['attempt' => 2] + $this->job('own')),
        );
        $this->assertSame(0, $worker->end());
    }

    public function testOptionsReplaceTheDefaults(): void
    {
        $worker = $this->work('--tries=5', '--backoff=3,9', '--timeout=20');

        $this->assertSame(self::THROWN + ['retry_in' => 9], $worker->call(['attempt' => 4] + $this->job('defaults')));
        $this->assertSame(['timeout' => 25, 'max_attempts' => 6], $worker->limits);
    }

    public function testARetryGivesAJobItsTriesAgain(): void
    {
        $worker = $this->work();
        $retried = ['attempt' => 5, 'retried' => ['at' => date(DATE_RFC3339), 'first_attempt' => 5]];

        $this->assertSame(self::THROWN + ['retry_in' => 10], $worker->call($retried + $this->job('own')));
        $this->assertSame(8, $worker->limits['max_attempts']);
        $this->assertSame(['attempt 1'], self::$app->trace('own'));
    }

    public function testARetryGivesAJobItsTimeAgain(): void
    {
        $worker = $this->work();
        $job = $this->job('deadline');
        $job['payload']['createdAt'] -= 86400;
        $job['payload']['retryUntil'] -= 86400;
        $retriedAgo = fn (int $seconds) => ['at' => date(DATE_RFC3339, time() - $seconds), 'first_attempt' => 30];

        $inTime = $worker->call(['attempt' => 31, 'max_attempts' => 31, 'retried' => $retriedAgo(500)] + $job);
        $this->assertSame(self::THROWN + ['retry_in' => 0], $inTime);
        $this->assertSame(['timeout' => 0, 'max_attempts' => 33], $worker->limits);

        $late = $worker->call(['attempt' => 31, 'retried' => $retriedAgo(700)] + $job);
        $this->assertStringContainsString('MaxAttemptsExceededException', $late['message']);

        $lateButFirst = $worker->call(['attempt' => 30, 'retried' => $retriedAgo(700)] + $job);
        $this->assertSame(self::THROWN + ['permanent' => true], $lateButFirst);
    }

    public function testAPayloadThatIsNoJobFailsAlone(): void
    {
        $worker = $this->work();

        foreach ([null, 'text', ['order' => 7], ['job' => 3]] as $payload) {
            $answer = $worker->call(['payload' => $payload]);
            $this->assertStringStartsWith('the payload is not a Laravel job', $answer['message']);
            $this->assertTrue($answer['permanent']);
        }
    }

    public function testABadOptionIsNamed(): void
    {
        $said = self::$app->run(1, self::ARTISAN, 'belfry:work', '--timeout=5m');

        $this->assertStringContainsString('--timeout takes whole seconds, not "5m"', $said);
    }

    public function testQueueWorkPointsToBelfryWork(): void
    {
        self::$app->run(0, self::ARTISAN, 'queue:work', '--once', '--sleep=0');

        $log = file_get_contents(self::$app->dir . '/storage/laravel.log');
        $this->assertStringContainsString('In place of queue:work, run "php artisan belfry:work"', $log);
    }

    private function work(string ...$options): Process
    {
        return self::$app->start(self::ARTISAN, 'belfry:work', ...$options);
    }

    /** @return array<string, mixed> */
    private function job(string $label): array
    {
        $row = array_column(self::$app->inbox(), null, 'label')[$label];

        return ['task' => $row['type'], 'payload' => json_decode($row['payload'], true)];
    }
}
