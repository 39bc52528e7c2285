PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE belfry_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO belfry_migrations VALUES(1,0,1,'2026-12-27 05:42:40');
INSERT INTO belfry_migrations VALUES(2,1,1,'2026-12-27 05:42:40');
INSERT INTO belfry_migrations VALUES(3,2,1,'2026-12-27 05:42:40');
INSERT INTO belfry_migrations VALUES(4,3,1,'2026-12-27 05:42:40');
INSERT INTO belfry_migrations VALUES(5,4,1,'2026-12-27 05:42:40');
INSERT INTO belfry_migrations VALUES(6,5,1,'2026-12-27 05:42:40');
CREATE TABLE belfry_nodes (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,
  version    TEXT NOT NULL,
  started_at DATETIME NOT NULL,
  seen_at    DATETIME NOT NULL,
  expires_at DATETIME NOT NULL
);
INSERT INTO belfry_nodes VALUES(1,'vm:1674','serve','devel','2026-12-27 05:42:40.549503+00:00','2026-12-27 05:42:50.728279+00:00','2026-12-27 05:43:50.728279+00:00');
CREATE TABLE belfry_locks (
  name        TEXT NOT NULL PRIMARY KEY,
  token       TEXT NOT NULL,
  node_id     INTEGER NOT NULL,
  node_name   TEXT NOT NULL,
  holder      TEXT NOT NULL,
  task        TEXT NOT NULL,
  acquired_at DATETIME NOT NULL,
  expires_at  DATETIME NOT NULL
) WITHOUT ROWID;
INSERT INTO belfry_locks VALUES('cron.slow','4JRTIYWJ2O6KRCTQRBCVPHBJQP',1,'vm:1674','the API of slow','slow','2026-12-27 05:42:41.68801+00:00','2026-12-27 05:47:51.693986+00:00');
CREATE TABLE belfry_guards (
  task       TEXT NOT NULL PRIMARY KEY,
  run_id     INTEGER NOT NULL,
  started_at DATETIME NOT NULL,
  expires_at DATETIME NOT NULL
) WITHOUT ROWID;
INSERT INTO belfry_guards VALUES('feed',1,'2026-12-27 05:42:41.085371+00:00','2026-12-27 06:42:41.085371+00:00');
CREATE TABLE belfry_tasks (
  name          TEXT NOT NULL PRIMARY KEY,
  paused        BOOLEAN NOT NULL DEFAULT FALSE,
  failures      INTEGER NOT NULL DEFAULT 0,
  alerted       TEXT NOT NULL DEFAULT '',
  missed        BOOLEAN NOT NULL DEFAULT FALSE,
  first_seen_at DATETIME NOT NULL,
  watched_since DATETIME NOT NULL,
  last_run_at   DATETIME NOT NULL,
  last_ok_at    DATETIME NULL,
  runs_ok        INTEGER NOT NULL DEFAULT 0,
  runs_skipped   INTEGER NOT NULL DEFAULT 0,
  runs_failed    INTEGER NOT NULL DEFAULT 0,
  runs_cancelled INTEGER NOT NULL DEFAULT 0,
  run_micros     INTEGER NOT NULL DEFAULT 0,
  last_micros    INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO belfry_tasks VALUES('export',0,0,'',0,'2026-12-27 05:42:40.56506+00:00','2026-12-27 05:42:40.56506+00:00','2026-12-27 05:42:41.180643+00:00','2026-12-27 05:42:41.236767+00:00',1,0,0,0,56124,56124);
INSERT INTO belfry_tasks VALUES('feed',0,0,'',0,'2026-12-27 05:42:40.560878+00:00','2026-12-27 05:42:40.560878+00:00','2026-12-27 05:42:41.109537+00:00','2026-12-27 05:42:41.094211+00:00',1,1,0,0,8840,8840);
INSERT INTO belfry_tasks VALUES('paused',1,0,'',0,'2026-12-27 05:42:40.565528+00:00','2026-12-27 05:42:41.309322+00:00','1970-01-01 00:00:00+00:00',NULL,0,0,0,0,0,0);
INSERT INTO belfry_tasks VALUES('payout',0,1,'CRON_TASK_FAILED',0,'2026-12-27 05:42:40.561254+00:00','2026-12-27 05:42:40.561254+00:00','2026-12-27 05:42:41.162966+00:00','2026-12-27 05:42:41.162081+00:00',2,0,1,0,18241,2397);
INSERT INTO belfry_tasks VALUES('slow',0,0,'',0,'2026-12-27 05:42:40.565929+00:00','2026-12-27 05:42:40.565929+00:00','2026-12-27 05:42:41.693436+00:00',NULL,0,0,0,0,0,0);
CREATE TABLE belfry_runs (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  task          TEXT NOT NULL,
  trigger_kind  TEXT NOT NULL,
  who           TEXT NOT NULL,
  node_id       INTEGER NOT NULL,
  node_name     TEXT NOT NULL,
  business_date TEXT NOT NULL,
  params        TEXT NOT NULL,
  forced        BOOLEAN NOT NULL,
  started_at    DATETIME NOT NULL,
  ended_at      DATETIME NULL,
  status        TEXT NOT NULL,
  reason        TEXT NOT NULL,
  message       TEXT NOT NULL,
  code          TEXT NOT NULL DEFAULT '',
  result        BLOB NOT NULL,
  warning       TEXT NOT NULL,
  streak        INTEGER NOT NULL DEFAULT 1,
  failed_items  INTEGER NOT NULL DEFAULT 0,
  tried_items   INTEGER NOT NULL DEFAULT 0,
  retry_items   INTEGER NOT NULL DEFAULT 0,
  unfinished    BOOLEAN NOT NULL DEFAULT FALSE,
  cancelled_by  TEXT NOT NULL DEFAULT ''
);
INSERT INTO belfry_runs VALUES(1,'feed','api','api',1,'vm:1674','2026-12-27','{"region":"cz"}',0,'2026-12-27 05:42:41.085371+00:00','2026-12-27 05:42:41.094211+00:00','ok','','','',X'7b2270726f6475637473223a31327d','',1,0,0,0,0,'');
INSERT INTO belfry_runs VALUES(2,'feed','api','api',1,'vm:1674','2026-12-27','{"region":"eu"}',0,'2026-12-27 05:42:41.109525+00:00','2026-12-27 05:42:41.109525+00:00','skipped','ran_recently','run 1 took the guard, which holds until 2026-12-27 07:42 CET','','','',1,0,0,0,0,'');
INSERT INTO belfry_runs VALUES(3,'payout','backfill','api',1,'vm:1674','2026-03-01','{}',0,'2026-12-27 05:42:41.137512+00:00','2026-12-27 05:42:41.148684+00:00','ok','','','',X'','',1,0,0,0,0,'');
INSERT INTO belfry_runs VALUES(4,'payout','backfill','api',1,'vm:1674','2026-03-02','{}',0,'2026-12-27 05:42:41.157409+00:00','2026-12-27 05:42:41.162081+00:00','ok','','','',X'','',1,0,0,0,0,'');
INSERT INTO belfry_runs VALUES(5,'payout','backfill','api',1,'vm:1674','2026-03-03','{}',0,'2026-12-27 05:42:41.162966+00:00','2026-12-27 05:42:41.165363+00:00','error','','the bank is closed','exit_3',X'','',1,0,0,0,0,'');
INSERT INTO belfry_runs VALUES(6,'export','api','api',1,'vm:1674','2026-12-27','{}',0,'2026-12-27 05:42:41.180643+00:00','2026-12-27 05:42:41.236767+00:00','ok','','1 done, 3 failed','',X'7b22737461747573223a226f6b222c2270726f636573736564223a312c226661696c6564223a332c227061726b6564223a337d','',1,3,4,0,0,'');
INSERT INTO belfry_runs VALUES(7,'slow','api','api',1,'vm:1674','2026-12-27','{}',0,'2026-12-27 05:42:41.693436+00:00',NULL,'running','','','','','',1,0,0,0,0,'');
CREATE TABLE belfry_run_hours (
  hour   INTEGER NOT NULL,
  task   TEXT NOT NULL,
  status TEXT NOT NULL,
  total  INTEGER NOT NULL,
  PRIMARY KEY (hour, task, status)
) WITHOUT ROWID;
INSERT INTO belfry_run_hours VALUES(499541,'export','partial',1);
INSERT INTO belfry_run_hours VALUES(499541,'feed','ok',1);
INSERT INTO belfry_run_hours VALUES(499541,'feed','skipped',1);
INSERT INTO belfry_run_hours VALUES(499541,'payout','error',1);
INSERT INTO belfry_run_hours VALUES(499541,'payout','ok',2);
CREATE TABLE belfry_dates (
  task          TEXT NOT NULL,
  business_date TEXT NOT NULL,
  status        TEXT NOT NULL,
  done          BOOLEAN NOT NULL,
  run_id        INTEGER NOT NULL,
  PRIMARY KEY (task, business_date)
) WITHOUT ROWID;
INSERT INTO belfry_dates VALUES('export','2026-12-27','done',1,6);
INSERT INTO belfry_dates VALUES('feed','2026-12-27','done',1,1);
INSERT INTO belfry_dates VALUES('payout','2026-03-01','done',1,3);
INSERT INTO belfry_dates VALUES('payout','2026-03-02','done',1,4);
INSERT INTO belfry_dates VALUES('payout','2026-03-03','failed',0,5);
INSERT INTO belfry_dates VALUES('slow','2026-12-27','running',0,7);
CREATE TABLE belfry_backfills (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  task       TEXT NOT NULL,
  first_date TEXT NOT NULL,
  last_date  TEXT NOT NULL,
  total      INTEGER NOT NULL,
  days       TEXT NOT NULL,
  params     TEXT NOT NULL,
  forced     BOOLEAN NOT NULL,
  who        TEXT NOT NULL,
  run_id     INTEGER NOT NULL,
  lock_token TEXT NOT NULL
);
INSERT INTO belfry_backfills VALUES(1,'payout','2026-03-01','2026-03-05',5,'2026-03-03 2026-03-04 2026-03-05','{}',0,'api',5,'RDTXFHI7Z52WJLAIGK4N4F4IZR');
CREATE TABLE belfry_run_outputs (
  run_id INTEGER PRIMARY KEY,
  output BLOB NOT NULL
);
INSERT INTO belfry_run_outputs VALUES(1,X'c5bd6c75c5a56f75c48d6bc3bd20f09f908e0a7b2270726f6475637473223a2031327d0a');
INSERT INTO belfry_run_outputs VALUES(5,X'7468652062616e6b20697320636c6f7365640a');
INSERT INTO belfry_run_outputs VALUES(6,X'6974656d20313a206f6b0a6e6f20616464726573730a6974656d20323a206572726f72206e6f20616464726573730a676174657761792074696d6564206f75740a6974656d20333a206572726f7220676174657761792074696d6564206f75740a676174657761792074696d6564206f75740a6974656d20343a206572726f7220676174657761792074696d6564206f75740a');
INSERT INTO belfry_run_outputs VALUES(7,X'776f726b696e670a');
CREATE TABLE belfry_run_items (
  run_id  INTEGER NOT NULL,
  seq     INTEGER NOT NULL,
  item_id BLOB NOT NULL,
  status  TEXT NOT NULL,
  code    TEXT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (run_id, seq)
) WITHOUT ROWID;
INSERT INTO belfry_run_items VALUES(6,1,X'31','ok','','');
INSERT INTO belfry_run_items VALUES(6,2,X'32','error','exit_65','no address');
INSERT INTO belfry_run_items VALUES(6,3,X'33','error','exit_1','gateway timed out');
INSERT INTO belfry_run_items VALUES(6,4,X'34','error','exit_1','gateway timed out');
CREATE TABLE belfry_queues (
  name  TEXT NOT NULL PRIMARY KEY,
  epoch TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO belfry_queues VALUES('export','TWXRXLK4KT3WHELZNO5LP2ASSH');
INSERT INTO belfry_queues VALUES('invoices','PRJWILKOUCRX2EVTIS5V44LF2K');
CREATE TABLE belfry_failures (
  id              INTEGER PRIMARY KEY AUTOINCREMENT,
  queue           TEXT NOT NULL,
  item_id         BLOB NOT NULL,
  state           TEXT NOT NULL,
  attempts        INTEGER NOT NULL,
  code            TEXT NOT NULL,
  last_error      TEXT NOT NULL,
  cause           TEXT NOT NULL,
  epoch           TEXT NOT NULL,
  run_id          INTEGER NOT NULL,
  run_date        TEXT NOT NULL,
  run_params      TEXT NOT NULL,
  must_ring       TEXT NOT NULL,
  has_rung        TEXT NOT NULL,
  first_failed_at DATETIME NOT NULL,
  updated_at      DATETIME NOT NULL,
  next_attempt_at DATETIME NULL
);
INSERT INTO belfry_failures VALUES(1,'export',X'32','permanent',1,'exit_65','no address','a7b8f41e767bcdfd','LTLLCAUKC7YTAM3XAQPDO3HPQR',6,'2026-12-27','{}','',' permanent','2026-12-27 05:42:41.215898+00:00','2026-12-27 05:42:41.215898+00:00',NULL);
INSERT INTO belfry_failures VALUES(2,'export',X'33','waiting',1,'exit_1','gateway timed out','e18843fc11d75670','LTLLCAUKC7YTAM3XAQPDO3HPQR',6,'2026-12-27','{}','','','2026-12-27 05:42:41.225146+00:00','2026-12-27 05:42:41.225146+00:00','2026-12-27 06:42:41.225146+00:00');
INSERT INTO belfry_failures VALUES(3,'export',X'34','dismissed',1,'exit_1','gateway timed out','e18843fc11d75670','LTLLCAUKC7YTAM3XAQPDO3HPQR',6,'2026-12-27','{}','','','2026-12-27 05:42:41.230619+00:00','2026-12-27 05:42:41.259936+00:00',NULL);
INSERT INTO belfry_failures VALUES(4,'invoices',X'412d3720','waiting',1,'error','not paid','b0626c1764856379','3QAOKYB5XGRBCTDILWMBC75VZK',0,'','null','','','2026-12-27 05:42:41.289296+00:00','2026-12-27 05:42:41.289296+00:00','2026-12-27 05:43:41.289296+00:00');
CREATE TABLE belfry_causes (
  queue   TEXT NOT NULL,
  state   TEXT NOT NULL,
  cause   TEXT NOT NULL,
  total   INTEGER NOT NULL,
  example TEXT NOT NULL,
  PRIMARY KEY (queue, state, cause)
) WITHOUT ROWID;
INSERT INTO belfry_causes VALUES('export','dismissed','e18843fc11d75670',1,'gateway timed out');
INSERT INTO belfry_causes VALUES('export','permanent','a7b8f41e767bcdfd',1,'no address');
INSERT INTO belfry_causes VALUES('export','waiting','e18843fc11d75670',1,'gateway timed out');
INSERT INTO belfry_causes VALUES('invoices','waiting','b0626c1764856379',1,'not paid');
CREATE TABLE belfry_notifications (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  kind       TEXT NOT NULL,
  subject    TEXT NOT NULL,
  message    TEXT NOT NULL,
  path       TEXT NOT NULL,
  failure_id INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  alerted    BOOLEAN NOT NULL DEFAULT FALSE
);
INSERT INTO belfry_notifications VALUES(1,'CRON_TASK_FAILED','payout','payout failed for 2026-03-03: the bank is closed','/runs/5',0,'2026-12-27 05:42:41.168171+00:00',1);
INSERT INTO belfry_notifications VALUES(2,'CRON_ITEM_REJECTED','export','1 item of export was rejected. Item 2: no address','/parked/1',1,'2026-12-27 05:42:41.232177+00:00',1);
INSERT INTO belfry_notifications VALUES(3,'CRON_JOB_FAILED','sync','1 job of sync failed. Job 2: the ERP said no','/jobs/2',0,'2026-12-27 05:42:41.406629+00:00',1);
CREATE TABLE belfry_readers (
  user_id      INTEGER PRIMARY KEY,
  read_through INTEGER NOT NULL
);
INSERT INTO belfry_readers VALUES(1,1);
CREATE TABLE belfry_reads (
  notification_id INTEGER NOT NULL,
  user_id         INTEGER NOT NULL,
  PRIMARY KEY (notification_id, user_id)
) WITHOUT ROWID;
INSERT INTO belfry_reads VALUES(2,1);
CREATE TABLE belfry_users (
    id               INTEGER  PRIMARY KEY AUTOINCREMENT,
    name             TEXT     NOT NULL UNIQUE,
    role             TEXT     NOT NULL,
    password_hash    TEXT     NOT NULL,
    password_version INTEGER  NOT NULL DEFAULT 1,
    created_at       DATETIME NOT NULL
);
INSERT INTO belfry_users VALUES(1,'admin','admin','$2a$10$0YDEFI7jPQrkaaSpkWu0VeueNhL1OCnMT4G6eogHTD4a8aXvuxSyi',1,'2026-12-27 05:42:40.725958+00:00');
INSERT INTO belfry_users VALUES(2,'vera','viewer','$2a$10$0jdF9ERKEhKiFRizkQrVSOwVS7Lx194vxFk0w8.o5oZYiVsvJxhoa',1,'2026-12-27 05:42:41.055381+00:00');
CREATE TABLE belfry_sessions (
    token_hash       TEXT     NOT NULL PRIMARY KEY,
    user_id          INTEGER  NOT NULL,
    password_version INTEGER  NOT NULL,
    expires_at       DATETIME NOT NULL
);
INSERT INTO belfry_sessions VALUES('754a0ae7ae84568c38c2f7da18a31efbc3a0c041d7fc684d9ac0cb6c234ad39e',1,1,'2027-01-10 05:42:40.899547+00:00');
CREATE TABLE belfry_keys (
    name   TEXT NOT NULL PRIMARY KEY,
    secret BLOB NOT NULL
);
INSERT INTO belfry_keys VALUES('cookie',X'bd2d54cfa896de646c2db4bdf443569b920e9dadde0e8e95ee2dd219d49a28a860f78116561f8f3d47ca8a7eae1f548b32e715b5c2fc6e80691a91d3c8d14a37');
CREATE TABLE belfry_audit (
    id         INTEGER  PRIMARY KEY AUTOINCREMENT,
    who        TEXT     NOT NULL,
    action     TEXT     NOT NULL,
    target     TEXT     NOT NULL,
    detail     TEXT     NOT NULL,
    created_at DATETIME NOT NULL
);
INSERT INTO belfry_audit VALUES(1,'admin','user.sign_in','admin','from 127.0.0.1','2026-12-27 05:42:40.913527+00:00');
INSERT INTO belfry_audit VALUES(2,'admin','user.add','vera','viewer','2026-12-27 05:42:41.057325+00:00');
INSERT INTO belfry_audit VALUES(3,'api','task.run','feed','region="cz"','2026-12-27 05:42:41.075513+00:00');
INSERT INTO belfry_audit VALUES(4,'api','task.run','feed','','2026-12-27 05:42:41.104014+00:00');
INSERT INTO belfry_audit VALUES(5,'api','task.run','payout','date=2026-03-01 through=2026-03-05','2026-12-27 05:42:41.129603+00:00');
INSERT INTO belfry_audit VALUES(6,'api','task.run','export','','2026-12-27 05:42:41.176962+00:00');
INSERT INTO belfry_audit VALUES(7,'api','parked.dismiss','export item "4"','1 item','2026-12-27 05:42:41.269373+00:00');
INSERT INTO belfry_audit VALUES(8,'admin','task.pause','paused','','2026-12-27 05:42:41.311432+00:00');
INSERT INTO belfry_audit VALUES(9,'api','schedule.disable','paused','task','2026-12-27 05:42:41.331352+00:00');
INSERT INTO belfry_audit VALUES(10,'api','job_type.pause','held','','2026-12-27 05:42:41.354569+00:00');
INSERT INTO belfry_audit VALUES(11,'admin','job.cancel','type="held" status="pending" cause="" search=""','2 jobs','2026-12-27 05:42:41.581385+00:00');
INSERT INTO belfry_audit VALUES(12,'admin','notification.read','all through 1','','2026-12-27 05:42:41.649439+00:00');
INSERT INTO belfry_audit VALUES(13,'admin','notification.read','2','','2026-12-27 05:42:41.669345+00:00');
INSERT INTO belfry_audit VALUES(14,'api','task.run','slow','','2026-12-27 05:42:41.687542+00:00');
CREATE TABLE belfry_job_types (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  name         TEXT NOT NULL,
  paused       BOOLEAN NOT NULL DEFAULT FALSE,
  priority     INTEGER NOT NULL,
  max_attempts INTEGER NOT NULL,
  is_unique    BOOLEAN NOT NULL DEFAULT FALSE,
  concurrency  INTEGER NOT NULL DEFAULT 0,
  defined      BOOLEAN NOT NULL DEFAULT FALSE,
  served_at    DATETIME NULL,
  next_due     INTEGER NOT NULL DEFAULT 0,
  pending      INTEGER NOT NULL DEFAULT 0,
  processing   INTEGER NOT NULL DEFAULT 0,
  completed    INTEGER NOT NULL DEFAULT 0,
  failed       INTEGER NOT NULL DEFAULT 0,
  cancelled    INTEGER NOT NULL DEFAULT 0
);
INSERT INTO belfry_job_types VALUES(1,'belfry.alert.webhook',0,100,30,0,1,1,'2026-12-27 05:42:40.733117+00:00',1798350201749598,3,0,0,0,0);
INSERT INTO belfry_job_types VALUES(2,'held',1,100,10,0,0,1,'2026-12-27 05:42:40.734174+00:00',0,2,0,0,0,2);
INSERT INTO belfry_job_types VALUES(3,'long',0,100,10,0,0,1,'2026-12-27 05:42:40.734174+00:00',9007199254740991,1,1,0,0,0);
INSERT INTO belfry_job_types VALUES(4,'mail',0,100,10,0,0,1,'2026-12-27 05:42:40.734174+00:00',1798350761373283,1,0,1,0,0);
INSERT INTO belfry_job_types VALUES(5,'sync',0,100,10,0,0,1,'2026-12-27 05:42:40.734174+00:00',1798353761404808,1,0,0,1,0);
CREATE TABLE belfry_jobs (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  type_id      INTEGER NOT NULL,
  place        INTEGER NOT NULL,
  attempts     INTEGER NOT NULL DEFAULT 0,
  max_attempts INTEGER NOT NULL,
  unique_key   BLOB NOT NULL,
  code         TEXT NOT NULL DEFAULT '',
  last_error   TEXT NOT NULL DEFAULT '',
  cause        TEXT NOT NULL DEFAULT '',
  merged_into  INTEGER NOT NULL DEFAULT 0,
  created_at   INTEGER NOT NULL,
  payload      BLOB NOT NULL
);
INSERT INTO belfry_jobs VALUES(1,4,902518275635472483,0,0,X'','','','',0,1798350161373283,X'7b22746f223a224e6f76c3a16b222c226e223a31323334353637383930313233343536373839307d');
INSERT INTO belfry_jobs VALUES(2,5,902518275635472483,1,1,X'','exit_1','the ERP said no','9a53859cfcc64f1b',0,1798350161373283,X'7b7d');
INSERT INTO belfry_jobs VALUES(3,5,902518279235504008,1,0,X'','exit_1','the ERP said no','',0,1798350161373283,X'7b7d');
INSERT INTO belfry_jobs VALUES(4,2,46834346435078243,0,0,X'6f726465722d37','','','',0,1798350161373283,X'7b7d');
INSERT INTO belfry_jobs VALUES(5,2,902518275635472483,0,0,X'','','','',0,1798350161373283,X'7b7d');
INSERT INTO belfry_jobs VALUES(6,4,902518276235472483,0,0,X'','','','',0,1798350161373283,X'7b7d');
INSERT INTO belfry_jobs VALUES(7,3,902518275635472483,0,0,X'7265706f7274','','','',0,1798350161373283,X'7b7d');
INSERT INTO belfry_jobs VALUES(8,3,3208361284849352874,0,0,X'7265706f7274','','','',0,1798350161559722,X'7b7d');
INSERT INTO belfry_jobs VALUES(9,2,46834346435301748,0,0,X'6f726465722d37','','','',0,1798350161596788,X'7b7d');
INSERT INTO belfry_jobs VALUES(10,2,902518275635729392,0,0,X'','','','',0,1798350161630192,X'7b22696d706f72746564223a747275657d');
INSERT INTO belfry_jobs VALUES(11,1,902518275675848798,2,0,X'','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed','',0,1798350161728482,X'7b226b696e64223a2243524f4e5f5441534b5f4641494c4544222c227375626a656374223a227061796f7574222c226d657373616765223a227061796f7574206661696c656420666f7220323032362d30332d30333a207468652062616e6b20697320636c6f736564222c2275726c223a22222c22636f756e74223a317d');
INSERT INTO belfry_jobs VALUES(12,1,902518275675850325,2,0,X'','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed','',0,1798350161728482,X'7b226b696e64223a2243524f4e5f4954454d5f52454a4543544544222c227375626a656374223a226578706f7274222c226d657373616765223a2231206974656d206f66206578706f7274207761732072656a65637465642e204974656d20323a206e6f2061646472657373222c2275726c223a22222c22636f756e74223a317d');
INSERT INTO belfry_jobs VALUES(13,1,902518275675860369,2,0,X'','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed','',0,1798350161728482,X'7b226b696e64223a2243524f4e5f4a4f425f4641494c4544222c227375626a656374223a2273796e63222c226d657373616765223a2231206a6f62206f662073796e63206661696c65642e204a6f6220323a20746865204552502073616964206e6f222c2275726c223a22222c22636f756e74223a317d');
CREATE TABLE belfry_job_queue (
  type_id INTEGER NOT NULL,
  place   INTEGER NOT NULL,
  job_id  INTEGER NOT NULL,
  PRIMARY KEY (type_id, place, job_id)
) WITHOUT ROWID;
INSERT INTO belfry_job_queue VALUES(1,902518275675848798,11);
INSERT INTO belfry_job_queue VALUES(1,902518275675850325,12);
INSERT INTO belfry_job_queue VALUES(1,902518275675860369,13);
INSERT INTO belfry_job_queue VALUES(2,46834346435301748,9);
INSERT INTO belfry_job_queue VALUES(2,902518275635729392,10);
INSERT INTO belfry_job_queue VALUES(3,3208361284849352874,8);
INSERT INTO belfry_job_queue VALUES(4,902518276235472483,6);
INSERT INTO belfry_job_queue VALUES(5,902518279235504008,3);
CREATE TABLE belfry_job_claims (
  type_id    INTEGER NOT NULL,
  crew       TEXT NOT NULL,
  node_id    INTEGER NOT NULL,
  node_name  TEXT NOT NULL,
  cancelling BOOLEAN NOT NULL,
  jobs       BLOB NOT NULL,
  PRIMARY KEY (type_id, crew)
);
INSERT INTO belfry_job_claims VALUES(3,'NGAHPUGKLW2WDGD7JPJLJACTP7',1,'vm:1674',0,X'0e02c6a1e7e8e0e5b18619fcebe7e8e0e5b10602');
CREATE TABLE belfry_job_ends (
  type_id    INTEGER NOT NULL,
  status     INTEGER NOT NULL DEFAULT 1,
  job_id     INTEGER NOT NULL,
  attempts   INTEGER NOT NULL DEFAULT 1,
  started_at INTEGER NOT NULL,
  ended_at   INTEGER NOT NULL,
  result     BLOB NULL,
  PRIMARY KEY (type_id, status, job_id)
) WITHOUT ROWID;
INSERT INTO belfry_job_ends VALUES(2,3,4,0,0,1798350161572605,X'');
INSERT INTO belfry_job_ends VALUES(2,3,5,0,0,1798350161572605,X'');
INSERT INTO belfry_job_ends VALUES(4,1,1,1,1798350161378046,1798350161406415,X'7b22746f223a224e6f76c3a16b222c226e223a31323334353637383930313233343536373839307d');
INSERT INTO belfry_job_ends VALUES(5,2,2,1,1798350161378046,1798350161404130,X'');
CREATE TABLE belfry_job_attempts (
  job_id     INTEGER NOT NULL,
  number     INTEGER NOT NULL,
  node_name  TEXT NOT NULL,
  due_at     DATETIME NOT NULL,
  started_at DATETIME NOT NULL,
  ended_at   DATETIME NOT NULL,
  status     TEXT NOT NULL,
  code       TEXT NOT NULL,
  message    TEXT NOT NULL,
  output     BLOB NOT NULL,
  PRIMARY KEY (job_id, number)
);
INSERT INTO belfry_job_attempts VALUES(2,1,'vm:1674','2026-12-27 05:42:41.373283+00:00','2026-12-27 05:42:41.378046+00:00','2026-12-27 05:42:41.40413+00:00','error','exit_1','the ERP said no',X'746865204552502073616964206e6f0a');
INSERT INTO belfry_job_attempts VALUES(3,1,'vm:1674','2026-12-27 05:42:41.373283+00:00','2026-12-27 05:42:41.378046+00:00','2026-12-27 05:42:41.404808+00:00','error','exit_1','the ERP said no',X'746865204552502073616964206e6f0a');
INSERT INTO belfry_job_attempts VALUES(1,1,'vm:1674','2026-12-27 05:42:41.373283+00:00','2026-12-27 05:42:41.378046+00:00','2026-12-27 05:42:41.406415+00:00','ok','','',X'7b22746f223a224e6f76c3a16b222c226e223a31323334353637383930313233343536373839307d');
INSERT INTO belfry_job_attempts VALUES(11,1,'vm:1674','2026-12-27 05:42:41.728482+00:00','2026-12-27 05:42:41.732365+00:00','2026-12-27 05:42:41.7381+00:00','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',X'');
INSERT INTO belfry_job_attempts VALUES(12,1,'vm:1674','2026-12-27 05:42:41.728482+00:00','2026-12-27 05:42:41.738333+00:00','2026-12-27 05:42:41.740032+00:00','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',X'');
INSERT INTO belfry_job_attempts VALUES(13,1,'vm:1674','2026-12-27 05:42:41.728482+00:00','2026-12-27 05:42:41.740221+00:00','2026-12-27 05:42:41.744094+00:00','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',X'');
INSERT INTO belfry_job_attempts VALUES(11,2,'vm:1674','2026-12-27 05:42:51.7381+00:00','2026-12-27 05:42:51.738636+00:00','2026-12-27 05:42:51.749598+00:00','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',X'');
INSERT INTO belfry_job_attempts VALUES(12,2,'vm:1674','2026-12-27 05:42:51.740032+00:00','2026-12-27 05:42:51.74988+00:00','2026-12-27 05:42:51.751125+00:00','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',X'');
INSERT INTO belfry_job_attempts VALUES(13,2,'vm:1674','2026-12-27 05:42:51.744094+00:00','2026-12-27 05:42:51.751358+00:00','2026-12-27 05:42:51.761169+00:00','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',X'');
CREATE TABLE belfry_job_keys (
  type_id       INTEGER NOT NULL,
  unique_key    BLOB NOT NULL,
  pending_id    INTEGER NOT NULL,
  processing_id INTEGER NOT NULL,
  PRIMARY KEY (type_id, unique_key)
) WITHOUT ROWID;
INSERT INTO belfry_job_keys VALUES(2,X'6f726465722d37',9,0);
INSERT INTO belfry_job_keys VALUES(3,X'7265706f7274',8,7);
CREATE TABLE belfry_job_causes (
  type_id INTEGER NOT NULL,
  cause   TEXT NOT NULL,
  total   INTEGER NOT NULL,
  example TEXT NOT NULL,
  PRIMARY KEY (type_id, cause)
) WITHOUT ROWID;
INSERT INTO belfry_job_causes VALUES(5,'9a53859cfcc64f1b',1,'the ERP said no');
CREATE TABLE belfry_job_digests (
  type_id     INTEGER PRIMARY KEY,
  quiet_until INTEGER NOT NULL,
  total       INTEGER NOT NULL,
  last_id     INTEGER NOT NULL,
  last_error  TEXT NOT NULL
);
INSERT INTO belfry_job_digests VALUES(5,1798350761406629,0,2,'the ERP said no');
CREATE TABLE belfry_job_imports (
  fingerprint TEXT NOT NULL PRIMARY KEY,
  created_at  DATETIME NOT NULL
) WITHOUT ROWID;
INSERT INTO belfry_job_imports VALUES('52fbbc4fedcab4948681888f532bdf68f9fa6d8ea534004c90be4da9ef1c5af9','2026-12-27 05:42:41.630192+00:00');
CREATE TABLE belfry_inbox (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  type          TEXT NOT NULL,
  payload       TEXT NULL,
  unique_key    BLOB NULL,
  priority      INTEGER NULL CHECK (typeof(priority) IN ('integer', 'null')),
  max_attempts  INTEGER NULL CHECK (typeof(max_attempts) IN ('integer', 'null')),
  delay_seconds INTEGER NULL CHECK (typeof(delay_seconds) IN ('integer', 'null'))
);
INSERT INTO belfry_inbox VALUES(1,'mail','{"from": "inbox"}',NULL,NULL,NULL,NULL);
CREATE TABLE belfry_schedules (
  kind           TEXT NOT NULL,
  name           TEXT NOT NULL,
  version        INTEGER NOT NULL DEFAULT 0,
  enabled        BOOLEAN NOT NULL DEFAULT TRUE,
  timing         TEXT NOT NULL,
  since          DATETIME NOT NULL,
  next_at        DATETIME NULL,
  former_timing  TEXT NOT NULL DEFAULT '',
  former_next_at DATETIME NULL,
  blocked_at     DATETIME NULL,
  last_at        DATETIME NULL,
  last_id        INTEGER NOT NULL DEFAULT 0,
  missed         INTEGER NOT NULL DEFAULT 0,
  watched_run_id INTEGER NOT NULL DEFAULT 0,
  retries        INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (kind, name)
) WITHOUT ROWID;
INSERT INTO belfry_schedules VALUES('task','feed',0,1,'Europe/Prague 0 3 1 1 *','2026-12-27 05:42:40.589525+00:00','2027-01-01 02:00:00+00:00','',NULL,NULL,NULL,0,0,0,0);
INSERT INTO belfry_schedules VALUES('task','paused',1,0,'Europe/Prague 0 4 1 1 *','2026-12-27 05:42:40.589525+00:00',NULL,'',NULL,NULL,NULL,0,0,0,0);
CREATE TABLE belfry_alerts (
  id INTEGER PRIMARY KEY
);
INSERT INTO belfry_alerts VALUES(1);
CREATE TABLE belfry_alert_windows (
  kind    TEXT NOT NULL,
  subject TEXT NOT NULL,
  ends_at DATETIME NOT NULL,
  held    INTEGER NOT NULL,
  message TEXT NOT NULL,
  path    TEXT NOT NULL,
  last_at DATETIME NOT NULL,
  PRIMARY KEY (kind, subject)
) WITHOUT ROWID;
INSERT INTO belfry_alert_windows VALUES('CRON_ITEM_REJECTED','export','2026-12-27 05:52:41.728482+00:00',0,'1 item of export was rejected. Item 2: no address','/parked/1','2026-12-27 05:42:41.232177+00:00');
INSERT INTO belfry_alert_windows VALUES('CRON_JOB_FAILED','sync','2026-12-27 05:52:41.728482+00:00',0,'1 job of sync failed. Job 2: the ERP said no','/jobs/2','2026-12-27 05:42:41.406629+00:00');
INSERT INTO belfry_alert_windows VALUES('CRON_TASK_FAILED','payout','2026-12-27 05:52:41.728482+00:00',0,'payout failed for 2026-03-03: the bank is closed','/runs/5','2026-12-27 05:42:41.168171+00:00');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('belfry_migrations',6);
INSERT INTO sqlite_sequence VALUES('belfry_nodes',2);
INSERT INTO sqlite_sequence VALUES('belfry_job_types',5);
INSERT INTO sqlite_sequence VALUES('belfry_users',2);
INSERT INTO sqlite_sequence VALUES('belfry_audit',14);
INSERT INTO sqlite_sequence VALUES('belfry_runs',7);
INSERT INTO sqlite_sequence VALUES('belfry_backfills',1);
INSERT INTO sqlite_sequence VALUES('belfry_notifications',3);
INSERT INTO sqlite_sequence VALUES('belfry_failures',4);
INSERT INTO sqlite_sequence VALUES('belfry_jobs',13);
INSERT INTO sqlite_sequence VALUES('belfry_inbox',1);
CREATE INDEX belfry_runs_task ON belfry_runs (task, id);
CREATE INDEX belfry_runs_status ON belfry_runs (status, id);
CREATE INDEX belfry_runs_task_status ON belfry_runs (task, status, id);
CREATE INDEX belfry_backfills_task ON belfry_backfills (task, id);
CREATE UNIQUE INDEX belfry_failures_item ON belfry_failures (queue, item_id);
CREATE INDEX belfry_failures_group ON belfry_failures (queue, state, cause, id);
CREATE INDEX belfry_failures_queue ON belfry_failures (queue, id);
CREATE INDEX belfry_failures_state ON belfry_failures (state, id);
CREATE INDEX belfry_failures_queue_state ON belfry_failures (queue, state, id);
CREATE INDEX belfry_failures_ring ON belfry_failures (must_ring, queue);
CREATE INDEX belfry_notifications_alerted ON belfry_notifications (alerted, id);
CREATE INDEX belfry_sessions_user ON belfry_sessions (user_id);
CREATE INDEX belfry_sessions_expiry ON belfry_sessions (expires_at);
CREATE INDEX belfry_audit_who ON belfry_audit (who, id);
CREATE INDEX belfry_audit_action ON belfry_audit (action, id);
CREATE INDEX belfry_audit_target ON belfry_audit (target, id);
CREATE UNIQUE INDEX belfry_job_types_name ON belfry_job_types (name);
CREATE INDEX belfry_jobs_type ON belfry_jobs (type_id, id);
CREATE INDEX belfry_jobs_key ON belfry_jobs (unique_key, type_id, id);
CREATE INDEX belfry_jobs_cause ON belfry_jobs (cause, type_id, id);
COMMIT;
