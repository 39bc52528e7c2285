<?php

declare(strict_types=1);

namespace Belfry\WordPress;

use Belfry\Connection;
use RuntimeException;
use wpdb;

/** Lets the Inbox write on WordPress's own connection. */
final class WpdbConnection implements Connection
{
    public function __construct(private readonly wpdb $wpdb)
    {
    }

    public function execute(string $sql, array $values): void
    {
        if ($this->wpdb->query($this->bind($sql, $values)) === false) {
            throw new RuntimeException($this->wpdb->last_error);
        }
    }

    public function selectRow(string $sql, array $values): array
    {
        return $this->wpdb->get_row($this->bind($sql, $values), ARRAY_N)
            ?? throw new RuntimeException($this->wpdb->last_error);
    }

    /** @param list<string|int|null> $values */
    private function bind(string $sql, array $values): string
    {
        // wpdb::prepare() has no placeholder for NULL.
        $placeholders = array_map(fn (string|int|null $value) => $value === null ? 'NULL' : '%s', $values);

        return $this->wpdb->prepare(
            vsprintf(str_replace('?', '%s', $sql), $placeholders),
            array_values(array_filter($values, fn (string|int|null $value) => $value !== null)),
        );
    }
}
