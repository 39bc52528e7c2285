<?php

declare(strict_types=1);

namespace Belfry\Tests;

use PDO;
use PHPUnit\Framework\Assert;

/** A temporary folder with a SQLite database, in which PHP scripts run. */
final class Scratch
{
    public readonly string $dir;
    public readonly PDO $db;

    /** @param array<string, string> $env */
    public function __construct(public array $env = [])
    {
        $this->dir = sys_get_temp_dir() . '/belfry-php-' . bin2hex(random_bytes(8));
        mkdir($this->dir);
        $this->env['DATABASE_URL'] = "sqlite:///$this->dir/shop.db";
        $this->db = new PDO("sqlite:$this->dir/shop.db");
        $this->db->exec('PRAGMA synchronous = OFF');
        $this->db->exec('CREATE TABLE belfry_inbox (
            id INTEGER PRIMARY KEY, type TEXT NOT NULL, payload TEXT, label TEXT,
            unique_key TEXT, priority INTEGER, max_attempts INTEGER, delay_seconds INTEGER, order_key TEXT
        )');
    }

    public function __destruct()
    {
        exec('rm -r ' . escapeshellarg($this->dir));
    }

    public function start(string ...$arguments): Process
    {
        return new Process($this, $arguments);
    }

    /** Runs a script to its end, and returns what it printed. */
    public function run(int $exitCode, string ...$arguments): string
    {
        $process = $this->start(...$arguments);
        Assert::assertSame($exitCode, $process->end(), $process->output);

        return $process->output;
    }

    /** @return list<array<string, mixed>> */
    public function inbox(): array
    {
        return $this->db->query('SELECT * FROM belfry_inbox ORDER BY id')->fetchAll(PDO::FETCH_ASSOC);
    }

    /** @return list<string> What a test application has noted about a job. */
    public function trace(string $name): array
    {
        $events = $this->db->prepare('SELECT event FROM shop_trace WHERE name = ? ORDER BY id');
        $events->execute([$name]);

        return $events->fetchAll(PDO::FETCH_COLUMN);
    }
}
