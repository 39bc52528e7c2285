# The queries are compiled once, against the MySQL schema, and run unchanged on SQLite.
version: "2"
sql:
  - engine: mysql
    schema: migrations/mysql
    queries: queries
    gen:
      go:
        package: db
        out: db
        output_db_file_name: queries.sql.go
        output_models_file_name: models.sql.go
        omit_sqlc_version: true
        omit_unused_structs: true
        initialisms: [id, url]
        overrides:
          - db_type: datetime
            nullable: true
            go_type: {import: time, type: Time, pointer: true}
          - column: belfry_job_ends.result
            go_type: {type: byte, slice: true}
