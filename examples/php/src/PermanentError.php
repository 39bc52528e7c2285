<?php

declare(strict_types=1);

namespace Shop;

use RuntimeException;

/** An error that no further attempt can cure. */
final class PermanentError extends RuntimeException
{
}
