<?php

declare(strict_types=1);

function connect(): PDO
{
    $url = parse_url(getenv('DATABASE_URL') ?: '');
    if (!isset($url['host'], $url['user'], $url['path'])) {
        throw new RuntimeException('set DATABASE_URL to mysql://user:password@host:3306/name');
    }
    $name = substr($url['path'], 1);
    $dsn = sprintf('mysql:host=%s;port=%d;dbname=%s;charset=utf8mb4', $url['host'], $url['port'] ?? 3306, $name);

    return new PDO($dsn, rawurldecode($url['user']), rawurldecode($url['pass'] ?? ''));
}

/** The item's row, or the job's payload. */
function payload(): array
{
    return json_decode(stream_get_contents(STDIN), true, flags: JSON_THROW_ON_ERROR);
}

/** Books a payment. The receipt's job exists if, and only if, the payment does. */
function payOrder(PDO $db, int $order, string $reference): void
{
    $db->beginTransaction();
    try {
        $paid = $db->prepare('UPDATE orders SET paid_at = NOW() WHERE id = ? AND paid_at IS NULL');
        $paid->execute([$order]);
        if ($paid->rowCount() === 0) {
            throw new RuntimeException("there is no unpaid order $order");
        }
        $db->prepare('INSERT INTO belfry_inbox (type, payload) VALUES (?, ?)')
            ->execute(['receipt.send', json_encode(['order' => $order], JSON_THROW_ON_ERROR)]);
        $db->prepare('INSERT INTO payments (reference, order_id) VALUES (?, ?)')->execute([$reference, $order]);
        $db->commit();
    } catch (Throwable $e) {
        $db->rollBack();
        throw $e;
    }
}

/** Calls $work while holding the lock. Returns false at once if another has it. */
function withLock(PDO $db, string $name, callable $work): bool
{
    $lock = $db->prepare('SELECT GET_LOCK(?, 0)');
    $lock->execute([$name]);
    if (!$lock->fetchColumn()) {
        return false;
    }
    try {
        $work();
    } finally {
        $db->prepare('DO RELEASE_LOCK(?)')->execute([$name]);
    }

    return true;
}

/** The caller holds the lock shop.feed. */
function buildFeed(PDO $db): void
{
    $products = $db->query('SELECT sku, price_cents FROM products ORDER BY sku')->fetchAll(PDO::FETCH_ASSOC);
    writeJson(dirname(__DIR__) . '/feed.json', $products);
}

/** Readers see the old file or the new one, never half of it. */
function writeJson(string $path, array $data): void
{
    $json = json_encode($data, JSON_THROW_ON_ERROR) . "\n";
    if (file_put_contents("$path.part", $json) === false || !rename("$path.part", $path)) {
        throw new RuntimeException("cannot write $path");
    }
}
