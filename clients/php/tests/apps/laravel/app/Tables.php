<?php

declare(strict_types=1);

namespace LaravelApp;

use Illuminate\Database\Schema\Blueprint;
use Illuminate\Support\Facades\Schema;

/** The application's tables, and those that Laravel's queue expects. */
final class Tables
{
    public static function create(): void
    {
        Schema::create('trace', function (Blueprint $table): void {
            $table->id();
            $table->string('name');
            $table->text('event');
        });
        Schema::create('rows', function (Blueprint $table): void {
            $table->id();
            $table->integer('number');
        });
        Schema::create('jobs', function (Blueprint $table): void {
            $table->id();
            $table->string('queue')->index();
            $table->longText('payload');
            $table->unsignedTinyInteger('attempts');
            $table->unsignedInteger('reserved_at')->nullable();
            $table->unsignedInteger('available_at');
            $table->unsignedInteger('created_at');
        });
        Schema::create('failed_jobs', function (Blueprint $table): void {
            $table->id();
            foreach (['uuid', 'connection', 'queue', 'payload', 'exception', 'failed_at'] as $column) {
                $table->text($column);
            }
        });
        Schema::create('job_batches', function (Blueprint $table): void {
            $table->string('id')->primary();
            foreach (['name', 'failed_job_ids', 'options'] as $column) {
                $table->mediumText($column);
            }
            $numbers = ['total_jobs', 'pending_jobs', 'failed_jobs', 'created_at', 'cancelled_at', 'finished_at'];
            foreach ($numbers as $column) {
                $table->integer($column)->nullable();
            }
        });
    }
}
