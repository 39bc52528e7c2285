<?php

declare(strict_types=1);

namespace Belfry\Tests;

use Belfry\JobType;
use PHPUnit\Framework\TestCase;

final class JobTypeTest extends TestCase
{
    /**
     * @testWith ["mail", "laravel.mail"]
     *           ["Mail-High.eu_1", "laravel.mail-high.eu_1"]
     *           ["{default}", "laravel._default_"]
     *           ["e-maily: zákazníci", "laravel.e-maily__z_kazn_ci"]
     *           [".a..b.", "laravel._a._b_"]
     *           ["a.\n", "laravel.a._"]
     */
    public function testAQueuesNameBecomesAValidType(string $queue, string $type): void
    {
        $this->assertSame($type, JobType::of('laravel', $queue));
    }

    public function testALongNameIsCutAndStaysValid(): void
    {
        $start = str_repeat('a', 141);

        $this->assertSame("laravel.{$start}_", JobType::of('laravel', "$start.b"));
    }
}
