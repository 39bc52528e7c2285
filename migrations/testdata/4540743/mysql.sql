/*M!999999\- enable the sandbox mode */ 
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_alert_windows` (
  `kind` varchar(32) NOT NULL,
  `subject` varchar(191) NOT NULL,
  `ends_at` datetime(6) NOT NULL,
  `held` bigint(20) NOT NULL,
  `message` text NOT NULL,
  `path` varchar(500) NOT NULL,
  `last_at` datetime(6) NOT NULL,
  PRIMARY KEY (`kind`,`subject`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_alert_windows` VALUES
('CRON_ITEM_REJECTED','export','2026-12-27 05:52:57.867937',0,'1 item of export was rejected. Item 2: no address','/parked/1','2026-12-27 05:42:57.175197'),
('CRON_JOB_FAILED','sync','2026-12-27 05:52:57.867937',0,'1 job of sync failed. Job 2: the ERP said no','/jobs/2','2026-12-27 05:42:57.270724'),
('CRON_TASK_FAILED','payout','2026-12-27 05:52:57.867937',0,'payout failed for 2026-03-03: the bank is closed','/runs/5','2026-12-27 05:42:57.141079');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_alerts` (
  `id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_alerts` VALUES
(1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_audit` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `who` varchar(191) NOT NULL,
  `action` varchar(64) NOT NULL,
  `target` varchar(255) NOT NULL,
  `detail` varchar(1000) NOT NULL,
  `created_at` datetime(6) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `belfry_audit_who` (`who`,`id`),
  KEY `belfry_audit_action` (`action`,`id`),
  KEY `belfry_audit_target` (`target`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=15 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_audit` VALUES
(1,'admin','user.sign_in','admin','from 127.0.0.1','2026-12-27 05:42:56.989598'),
(2,'admin','user.add','vera','viewer','2026-12-27 05:42:57.087042'),
(3,'api','task.run','feed','region=\"cz\"','2026-12-27 05:42:57.097434'),
(4,'api','task.run','feed','','2026-12-27 05:42:57.114292'),
(5,'api','task.run','payout','date=2026-03-01 through=2026-03-05','2026-12-27 05:42:57.129581'),
(6,'api','task.run','export','','2026-12-27 05:42:57.150818'),
(7,'api','parked.dismiss','export item \"4\"','1 item','2026-12-27 05:42:57.188411'),
(8,'admin','task.pause','paused','','2026-12-27 05:42:57.209283'),
(9,'api','schedule.disable','paused','task','2026-12-27 05:42:57.219710'),
(10,'api','job_type.pause','held','','2026-12-27 05:42:57.235519'),
(11,'admin','job.cancel','type=\"held\" status=\"pending\" cause=\"\" search=\"\"','2 jobs','2026-12-27 05:42:57.422163'),
(12,'admin','notification.read','all through 1','','2026-12-27 05:42:57.461005'),
(13,'admin','notification.read','2','','2026-12-27 05:42:57.471866'),
(14,'api','task.run','slow','','2026-12-27 05:42:57.481431');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_backfills` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `task` varchar(191) NOT NULL,
  `first_date` varchar(10) NOT NULL,
  `last_date` varchar(10) NOT NULL,
  `total` bigint(20) NOT NULL,
  `days` text NOT NULL,
  `params` mediumtext NOT NULL,
  `forced` tinyint(1) NOT NULL,
  `who` varchar(255) NOT NULL,
  `run_id` bigint(20) NOT NULL,
  `lock_token` varchar(32) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `belfry_backfills_task` (`task`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_backfills` VALUES
(1,'payout','2026-03-01','2026-03-05',5,'2026-03-03 2026-03-04 2026-03-05','{}',0,'api',5,'TPSLZW7PL2PDHXLJ7PMBUS6N4G');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_causes` (
  `queue` varchar(191) NOT NULL,
  `state` varchar(16) NOT NULL,
  `cause` varchar(16) NOT NULL,
  `total` bigint(20) NOT NULL,
  `example` varchar(255) NOT NULL,
  PRIMARY KEY (`queue`,`state`,`cause`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_causes` VALUES
('export','dismissed','e18843fc11d75670',1,'gateway timed out'),
('export','permanent','a7b8f41e767bcdfd',1,'no address'),
('export','waiting','e18843fc11d75670',1,'gateway timed out'),
('invoices','waiting','b0626c1764856379',1,'not paid');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_dates` (
  `task` varchar(191) NOT NULL,
  `business_date` varchar(10) NOT NULL,
  `status` varchar(16) NOT NULL,
  `done` tinyint(1) NOT NULL,
  `run_id` bigint(20) NOT NULL,
  PRIMARY KEY (`task`,`business_date`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_dates` VALUES
('export','2026-12-27','done',1,6),
('feed','2026-12-27','done',1,1),
('payout','2026-03-01','done',1,3),
('payout','2026-03-02','done',1,4),
('payout','2026-03-03','failed',0,5),
('slow','2026-12-27','running',0,7);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_failures` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `queue` varchar(191) NOT NULL,
  `item_id` varbinary(191) NOT NULL,
  `state` varchar(16) NOT NULL,
  `attempts` bigint(20) NOT NULL,
  `code` varchar(64) NOT NULL,
  `last_error` varchar(255) NOT NULL,
  `cause` varchar(16) NOT NULL,
  `epoch` varchar(32) NOT NULL,
  `run_id` bigint(20) NOT NULL,
  `run_date` varchar(10) NOT NULL,
  `run_params` mediumtext NOT NULL,
  `must_ring` varchar(32) NOT NULL,
  `has_rung` varchar(32) NOT NULL,
  `first_failed_at` datetime(6) NOT NULL,
  `updated_at` datetime(6) NOT NULL,
  `next_attempt_at` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `belfry_failures_item` (`queue`,`item_id`),
  KEY `belfry_failures_group` (`queue`,`state`,`cause`,`id`),
  KEY `belfry_failures_queue` (`queue`,`id`),
  KEY `belfry_failures_state` (`state`,`id`),
  KEY `belfry_failures_queue_state` (`queue`,`state`,`id`),
  KEY `belfry_failures_ring` (`must_ring`,`queue`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_failures` VALUES
(1,'export',0x32,'permanent',1,'exit_65','no address','a7b8f41e767bcdfd','ZAK63RNZ7SEC7XKYAAYN6KT2JZ',6,'2026-12-27','{}','',' permanent','2026-12-27 05:42:57.160153','2026-12-27 05:42:57.160153',NULL),
(2,'export',0x33,'waiting',1,'exit_1','gateway timed out','e18843fc11d75670','ZAK63RNZ7SEC7XKYAAYN6KT2JZ',6,'2026-12-27','{}','','','2026-12-27 05:42:57.164303','2026-12-27 05:42:57.164303','2026-12-27 06:42:57.164303'),
(3,'export',0x34,'dismissed',1,'exit_1','gateway timed out','e18843fc11d75670','ZAK63RNZ7SEC7XKYAAYN6KT2JZ',6,'2026-12-27','{}','','','2026-12-27 05:42:57.172772','2026-12-27 05:42:57.186984',NULL),
(4,'invoices',0x412D3720,'waiting',1,'error','not paid','b0626c1764856379','UQZPGHST5JH4FVRIEARDDT3ULM',0,'','null','','','2026-12-27 05:42:57.197736','2026-12-27 05:42:57.197736','2026-12-27 05:43:57.197736');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_guards` (
  `task` varchar(191) NOT NULL,
  `run_id` bigint(20) NOT NULL,
  `started_at` datetime(6) NOT NULL,
  `expires_at` datetime(6) NOT NULL,
  PRIMARY KEY (`task`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_guards` VALUES
('feed',1,'2026-12-27 05:42:57.099358','2026-12-27 06:42:57.099358');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_inbox` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `type` varchar(255) NOT NULL,
  `payload` longtext DEFAULT NULL,
  `unique_key` varbinary(1000) DEFAULT NULL,
  `priority` bigint(20) DEFAULT NULL,
  `max_attempts` bigint(20) DEFAULT NULL,
  `delay_seconds` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_inbox` VALUES
(1,'mail','{\"from\": \"inbox\"}',NULL,NULL,NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_attempts` (
  `job_id` bigint(20) NOT NULL,
  `number` bigint(20) NOT NULL,
  `node_name` varchar(255) NOT NULL,
  `due_at` datetime(6) NOT NULL,
  `started_at` datetime(6) NOT NULL,
  `ended_at` datetime(6) NOT NULL,
  `status` varchar(16) NOT NULL,
  `code` varchar(64) NOT NULL,
  `message` varchar(500) NOT NULL,
  `output` mediumblob NOT NULL,
  PRIMARY KEY (`job_id`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_attempts` VALUES
(1,1,'vm:2066','2026-12-27 05:42:57.244750','2026-12-27 05:42:57.254129','2026-12-27 05:42:57.265633','ok','','',0x7B22746F223A224E6F76C3A16B222C226E223A31323334353637383930313233343536373839307D),
(2,1,'vm:2066','2026-12-27 05:42:57.244750','2026-12-27 05:42:57.254129','2026-12-27 05:42:57.268894','error','exit_1','the ERP said no',0x746865204552502073616964206E6F0A),
(3,1,'vm:2066','2026-12-27 05:42:57.244750','2026-12-27 05:42:57.254129','2026-12-27 05:42:57.263484','error','exit_1','the ERP said no',0x746865204552502073616964206E6F0A),
(11,1,'vm:2066','2026-12-27 05:42:57.867937','2026-12-27 05:42:57.871335','2026-12-27 05:42:57.872982','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',''),
(12,1,'vm:2066','2026-12-27 05:42:57.867937','2026-12-27 05:42:57.873300','2026-12-27 05:42:57.875201','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed',''),
(13,1,'vm:2066','2026-12-27 05:42:57.867937','2026-12-27 05:42:57.875599','2026-12-27 05:42:57.877319','error','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed','');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_causes` (
  `type_id` bigint(20) NOT NULL,
  `cause` varchar(16) NOT NULL,
  `total` bigint(20) NOT NULL,
  `example` varchar(500) NOT NULL,
  PRIMARY KEY (`type_id`,`cause`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_causes` VALUES
(5,'9a53859cfcc64f1b',1,'the ERP said no');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_claims` (
  `type_id` bigint(20) NOT NULL,
  `crew` varchar(32) NOT NULL,
  `node_id` bigint(20) NOT NULL,
  `node_name` varchar(255) NOT NULL,
  `cancelling` tinyint(1) NOT NULL,
  `jobs` mediumblob NOT NULL,
  PRIMARY KEY (`type_id`,`crew`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_claims` VALUES
(3,'4MCSKXHHVEQZTAJE4FA55KQTDP',1,'vm:2066',0,0x0E029CD9F8F7E0E5B18619E2EBF9F7E0E5B10602);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_digests` (
  `type_id` bigint(20) NOT NULL,
  `quiet_until` bigint(20) NOT NULL,
  `total` bigint(20) NOT NULL,
  `last_id` bigint(20) NOT NULL,
  `last_error` varchar(500) NOT NULL,
  PRIMARY KEY (`type_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_digests` VALUES
(5,1798350777270724,0,2,'the ERP said no');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_ends` (
  `type_id` bigint(20) NOT NULL,
  `status` smallint(6) NOT NULL DEFAULT 1,
  `job_id` bigint(20) NOT NULL,
  `attempts` bigint(20) NOT NULL DEFAULT 1,
  `started_at` bigint(20) NOT NULL,
  `ended_at` bigint(20) NOT NULL,
  `result` mediumblob DEFAULT NULL,
  PRIMARY KEY (`type_id`,`status`,`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_ends` VALUES
(2,3,4,0,0,1798350177419728,''),
(2,3,5,0,0,1798350177419728,''),
(4,1,1,1,1798350177254129,1798350177265633,0x7B22746F223A224E6F76C3A16B222C226E223A31323334353637383930313233343536373839307D),
(5,2,2,1,1798350177254129,1798350177268894,'');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_imports` (
  `fingerprint` varchar(64) NOT NULL,
  `created_at` datetime(6) NOT NULL,
  PRIMARY KEY (`fingerprint`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_imports` VALUES
('52fbbc4fedcab4948681888f532bdf68f9fa6d8ea534004c90be4da9ef1c5af9','2026-12-27 05:42:57.450302');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_keys` (
  `type_id` bigint(20) NOT NULL,
  `unique_key` varbinary(191) NOT NULL,
  `pending_id` bigint(20) NOT NULL,
  `processing_id` bigint(20) NOT NULL,
  PRIMARY KEY (`type_id`,`unique_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_keys` VALUES
(2,0x6F726465722D37,9,0),
(3,0x7265706F7274,8,7);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_queue` (
  `type_id` bigint(20) NOT NULL,
  `place` bigint(20) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  PRIMARY KEY (`type_id`,`place`,`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_queue` VALUES
(1,902518275661972182,11),
(1,902518275661974401,12),
(1,902518275661976519,13),
(2,46834346451137078,9),
(2,902518275651549502,10),
(3,3208361284865202130,8),
(4,902518276251343950,6),
(5,902518279251362684,3);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_job_types` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varchar(191) NOT NULL,
  `paused` tinyint(1) NOT NULL DEFAULT 0,
  `priority` bigint(20) NOT NULL,
  `max_attempts` bigint(20) NOT NULL,
  `is_unique` tinyint(1) NOT NULL DEFAULT 0,
  `concurrency` bigint(20) NOT NULL DEFAULT 0,
  `defined` tinyint(1) NOT NULL DEFAULT 0,
  `served_at` datetime(6) DEFAULT NULL,
  `next_due` bigint(20) NOT NULL DEFAULT 0,
  `pending` bigint(20) NOT NULL DEFAULT 0,
  `processing` bigint(20) NOT NULL DEFAULT 0,
  `completed` bigint(20) NOT NULL DEFAULT 0,
  `failed` bigint(20) NOT NULL DEFAULT 0,
  `cancelled` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  UNIQUE KEY `belfry_job_types_name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_job_types` VALUES
(1,'belfry.alert.webhook',0,100,30,0,1,1,'2026-12-27 05:42:56.870019',1798350187872982,3,0,0,0,0),
(2,'held',1,100,10,0,0,1,'2026-12-27 05:42:56.869913',0,2,0,0,0,2),
(3,'long',0,100,10,0,0,1,'2026-12-27 05:42:56.869913',9007199254740991,1,1,0,0,0),
(4,'mail',0,100,10,0,0,1,'2026-12-27 05:42:56.869913',1798350777244750,1,0,1,0,0),
(5,'sync',0,100,10,0,0,1,'2026-12-27 05:42:56.869913',1798353777263484,1,0,0,1,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_jobs` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `type_id` bigint(20) NOT NULL,
  `place` bigint(20) NOT NULL,
  `attempts` bigint(20) NOT NULL DEFAULT 0,
  `max_attempts` bigint(20) NOT NULL,
  `unique_key` varbinary(191) NOT NULL,
  `code` varchar(64) NOT NULL DEFAULT '',
  `last_error` varchar(500) NOT NULL DEFAULT '',
  `cause` varchar(16) NOT NULL DEFAULT '',
  `merged_into` bigint(20) NOT NULL DEFAULT 0,
  `created_at` bigint(20) NOT NULL,
  `payload` mediumblob NOT NULL,
  PRIMARY KEY (`id`),
  KEY `belfry_jobs_type` (`type_id`,`id`),
  KEY `belfry_jobs_key` (`unique_key`,`type_id`,`id`),
  KEY `belfry_jobs_cause` (`cause`,`type_id`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=14 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_jobs` VALUES
(1,4,902518275651343950,0,0,'','','','',0,1798350177244750,0x7B22746F223A224E6F76C3A16B222C226E223A31323334353637383930313233343536373839307D),
(2,5,902518275651343950,1,1,'','exit_1','the ERP said no','9a53859cfcc64f1b',0,1798350177244750,0x7B7D),
(3,5,902518279251362684,1,0,'','exit_1','the ERP said no','',0,1798350177244750,0x7B7D),
(4,2,46834346450949710,0,0,0x6F726465722D37,'','','',0,1798350177244750,0x7B7D),
(5,2,902518275651343950,0,0,'','','','',0,1798350177244750,0x7B7D),
(6,4,902518276251343950,0,0,'','','','',0,1798350177244750,0x7B7D),
(7,3,902518275651343950,0,0,0x7265706F7274,'','','',0,1798350177244750,0x7B7D),
(8,3,3208361284865202130,0,0,0x7265706F7274,'','','',0,1798350177408978,0x7B7D),
(9,2,46834346451137078,0,0,0x6F726465722D37,'','','',0,1798350177432118,0x7B7D),
(10,2,902518275651549502,0,0,'','','','',0,1798350177450302,0x7B22696D706F72746564223A747275657D),
(11,1,902518275661972182,1,0,'','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed','',0,1798350177867937,0x7B226B696E64223A2243524F4E5F5441534B5F4641494C4544222C227375626A656374223A227061796F7574222C226D657373616765223A227061796F7574206661696C656420666F7220323032362D30332D30333A207468652062616E6B20697320636C6F736564222C2275726C223A22222C22636F756E74223A317D),
(12,1,902518275661974401,1,0,'','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed','',0,1798350177867937,0x7B226B696E64223A2243524F4E5F4954454D5F52454A4543544544222C227375626A656374223A226578706F7274222C226D657373616765223A2231206974656D206F66206578706F7274207761732072656A65637465642E204974656D20323A206E6F2061646472657373222C2275726C223A22222C22636F756E74223A317D),
(13,1,902518275661976519,1,0,'','error','127.0.0.1:31873 answered HTTP 405 Method Not Allowed','',0,1798350177867937,0x7B226B696E64223A2243524F4E5F4A4F425F4641494C4544222C227375626A656374223A2273796E63222C226D657373616765223A2231206A6F62206F662073796E63206661696C65642E204A6F6220323A20746865204552502073616964206E6F222C2275726C223A22222C22636F756E74223A317D);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_keys` (
  `name` varchar(32) NOT NULL,
  `secret` varbinary(64) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_keys` VALUES
('cookie',0x61B26A639F9E2BBDD606160C05D1E550A7ADCB1F59C21A20DDEC7AC725D997859DA03F7E851B08BFA7AD0205A0A6AEE6FEF307CF3848029FB0932372B589F18A);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_locks` (
  `name` varchar(191) NOT NULL,
  `token` varchar(32) NOT NULL,
  `node_id` bigint(20) NOT NULL,
  `node_name` varchar(255) NOT NULL,
  `holder` varchar(500) NOT NULL,
  `task` varchar(191) NOT NULL,
  `acquired_at` datetime(6) NOT NULL,
  `expires_at` datetime(6) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_locks` VALUES
('cron.slow','273NNZRLKTS3CJAFIMUFO34FYU',1,'vm:2066','the API of slow','slow','2026-12-27 05:42:57.481818','2026-12-27 05:48:07.483071');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_migrations` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_migrations` VALUES
(1,0,1,'2026-12-27 05:42:55'),
(2,1,1,'2026-12-27 05:42:56'),
(3,2,1,'2026-12-27 05:42:56'),
(4,3,1,'2026-12-27 05:42:56'),
(5,4,1,'2026-12-27 05:42:56'),
(6,5,1,'2026-12-27 05:42:56');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_nodes` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varchar(255) NOT NULL,
  `role` varchar(32) NOT NULL,
  `version` varchar(64) NOT NULL,
  `started_at` datetime(6) NOT NULL,
  `seen_at` datetime(6) NOT NULL,
  `expires_at` datetime(6) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_nodes` VALUES
(1,'vm:2066','serve','devel','2026-12-27 05:42:56.758091','2026-12-27 05:43:06.867442','2026-12-27 05:44:06.867442');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_notifications` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` varchar(32) NOT NULL,
  `subject` varchar(191) NOT NULL,
  `message` text NOT NULL,
  `path` varchar(500) NOT NULL,
  `failure_id` bigint(20) NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `alerted` tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  KEY `belfry_notifications_alerted` (`alerted`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_notifications` VALUES
(1,'CRON_TASK_FAILED','payout','payout failed for 2026-03-03: the bank is closed','/runs/5',0,'2026-12-27 05:42:57.141079',1),
(2,'CRON_ITEM_REJECTED','export','1 item of export was rejected. Item 2: no address','/parked/1',1,'2026-12-27 05:42:57.175197',1),
(3,'CRON_JOB_FAILED','sync','1 job of sync failed. Job 2: the ERP said no','/jobs/2',0,'2026-12-27 05:42:57.270724',1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_queues` (
  `name` varchar(191) NOT NULL,
  `epoch` varchar(32) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_queues` VALUES
('export','BR3W3YLSPBWQ3UO3YEKCRG6GV3'),
('invoices','PZ2DVOEQBRX62OEHR74XGVQXGT');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_readers` (
  `user_id` bigint(20) NOT NULL,
  `read_through` bigint(20) NOT NULL,
  PRIMARY KEY (`user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_readers` VALUES
(1,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_reads` (
  `notification_id` bigint(20) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`notification_id`,`user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_reads` VALUES
(2,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_run_hours` (
  `hour` bigint(20) NOT NULL,
  `task` varchar(191) NOT NULL,
  `status` varchar(16) NOT NULL,
  `total` bigint(20) NOT NULL,
  PRIMARY KEY (`hour`,`task`,`status`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_run_hours` VALUES
(499541,'export','partial',1),
(499541,'feed','ok',1),
(499541,'feed','skipped',1),
(499541,'payout','error',1),
(499541,'payout','ok',2);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_run_items` (
  `run_id` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `item_id` varbinary(191) NOT NULL,
  `status` varchar(16) NOT NULL,
  `code` varchar(64) NOT NULL,
  `message` varchar(255) NOT NULL,
  PRIMARY KEY (`run_id`,`seq`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_run_items` VALUES
(6,1,0x31,'ok','',''),
(6,2,0x32,'error','exit_65','no address'),
(6,3,0x33,'error','exit_1','gateway timed out'),
(6,4,0x34,'error','exit_1','gateway timed out');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_run_outputs` (
  `run_id` bigint(20) NOT NULL,
  `output` mediumblob NOT NULL,
  PRIMARY KEY (`run_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_run_outputs` VALUES
(1,0xC5BD6C75C5A56F75C48D6BC3BD20F09F908E0A7B2270726F6475637473223A2031327D0A),
(5,0x7468652062616E6B20697320636C6F7365640A),
(6,0x6974656D20313A206F6B0A6E6F20616464726573730A6974656D20323A206572726F72206E6F20616464726573730A676174657761792074696D6564206F75740A6974656D20333A206572726F7220676174657761792074696D6564206F75740A676174657761792074696D6564206F75740A6974656D20343A206572726F7220676174657761792074696D6564206F75740A),
(7,0x776F726B696E670A);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_runs` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `task` varchar(191) NOT NULL,
  `trigger_kind` varchar(16) NOT NULL,
  `who` varchar(255) NOT NULL,
  `node_id` bigint(20) NOT NULL,
  `node_name` varchar(255) NOT NULL,
  `business_date` varchar(10) NOT NULL,
  `params` mediumtext NOT NULL,
  `forced` tinyint(1) NOT NULL,
  `started_at` datetime(6) NOT NULL,
  `ended_at` datetime(6) DEFAULT NULL,
  `status` varchar(16) NOT NULL,
  `reason` varchar(255) NOT NULL,
  `message` varchar(500) NOT NULL,
  `code` varchar(64) NOT NULL DEFAULT '',
  `result` mediumblob NOT NULL,
  `warning` varchar(500) NOT NULL,
  `streak` bigint(20) NOT NULL DEFAULT 1,
  `failed_items` bigint(20) NOT NULL DEFAULT 0,
  `tried_items` bigint(20) NOT NULL DEFAULT 0,
  `retry_items` bigint(20) NOT NULL DEFAULT 0,
  `unfinished` tinyint(1) NOT NULL DEFAULT 0,
  `cancelled_by` varchar(255) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  KEY `belfry_runs_task` (`task`,`id`),
  KEY `belfry_runs_status` (`status`,`id`),
  KEY `belfry_runs_task_status` (`task`,`status`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_runs` VALUES
(1,'feed','api','api',1,'vm:2066','2026-12-27','{\"region\":\"cz\"}',0,'2026-12-27 05:42:57.099358','2026-12-27 05:42:57.102674','ok','','','',0x7B2270726F6475637473223A31327D,'',1,0,0,0,0,''),
(2,'feed','api','api',1,'vm:2066','2026-12-27','{\"region\":\"eu\"}',0,'2026-12-27 05:42:57.118535','2026-12-27 05:42:57.118535','skipped','ran_recently','run 1 took the guard, which holds until 2026-12-27 07:42 CET','','','',1,0,0,0,0,''),
(3,'payout','backfill','api',1,'vm:2066','2026-03-01','{}',0,'2026-12-27 05:42:57.131311','2026-12-27 05:42:57.133384','ok','','','','','',1,0,0,0,0,''),
(4,'payout','backfill','api',1,'vm:2066','2026-03-02','{}',0,'2026-12-27 05:42:57.135078','2026-12-27 05:42:57.137074','ok','','','','','',1,0,0,0,0,''),
(5,'payout','backfill','api',1,'vm:2066','2026-03-03','{}',0,'2026-12-27 05:42:57.138634','2026-12-27 05:42:57.140695','error','','the bank is closed','exit_3','','',1,0,0,0,0,''),
(6,'export','api','api',1,'vm:2066','2026-12-27','{}',0,'2026-12-27 05:42:57.152545','2026-12-27 05:42:57.176494','ok','','1 done, 3 failed','',0x7B22737461747573223A226F6B222C2270726F636573736564223A312C226661696C6564223A332C227061726B6564223A337D,'',1,3,4,0,0,''),
(7,'slow','api','api',1,'vm:2066','2026-12-27','{}',0,'2026-12-27 05:42:57.482774',NULL,'running','','','','','',1,0,0,0,0,'');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_schedules` (
  `kind` varchar(16) NOT NULL,
  `name` varchar(191) NOT NULL,
  `version` bigint(20) NOT NULL DEFAULT 0,
  `enabled` tinyint(1) NOT NULL DEFAULT 1,
  `timing` varchar(1000) NOT NULL,
  `since` datetime(6) NOT NULL,
  `next_at` datetime(6) DEFAULT NULL,
  `former_timing` varchar(1000) NOT NULL DEFAULT '',
  `former_next_at` datetime(6) DEFAULT NULL,
  `blocked_at` datetime(6) DEFAULT NULL,
  `last_at` datetime(6) DEFAULT NULL,
  `last_id` bigint(20) NOT NULL DEFAULT 0,
  `missed` bigint(20) NOT NULL DEFAULT 0,
  `watched_run_id` bigint(20) NOT NULL DEFAULT 0,
  `retries` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`kind`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_schedules` VALUES
('task','feed',0,1,'Europe/Prague 0 3 1 1 *','2026-12-27 05:42:56.766903','2027-01-01 02:00:00.000000','',NULL,NULL,NULL,0,0,0,0),
('task','paused',1,0,'Europe/Prague 0 4 1 1 *','2026-12-27 05:42:56.766903',NULL,'',NULL,NULL,NULL,0,0,0,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_sessions` (
  `token_hash` char(64) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  `password_version` bigint(20) NOT NULL,
  `expires_at` datetime(6) NOT NULL,
  PRIMARY KEY (`token_hash`),
  KEY `belfry_sessions_user` (`user_id`),
  KEY `belfry_sessions_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_sessions` VALUES
('0032cd11daced7706bbb16005d711a7ab6da765b5afeafc31928776bbf0f28e9',1,1,'2027-01-10 05:42:56.980559');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_tasks` (
  `name` varchar(191) NOT NULL,
  `paused` tinyint(1) NOT NULL DEFAULT 0,
  `failures` bigint(20) NOT NULL DEFAULT 0,
  `alerted` varchar(32) NOT NULL DEFAULT '',
  `missed` tinyint(1) NOT NULL DEFAULT 0,
  `first_seen_at` datetime(6) NOT NULL,
  `watched_since` datetime(6) NOT NULL,
  `last_run_at` datetime(6) NOT NULL,
  `last_ok_at` datetime(6) DEFAULT NULL,
  `runs_ok` bigint(20) NOT NULL DEFAULT 0,
  `runs_skipped` bigint(20) NOT NULL DEFAULT 0,
  `runs_failed` bigint(20) NOT NULL DEFAULT 0,
  `runs_cancelled` bigint(20) NOT NULL DEFAULT 0,
  `run_micros` bigint(20) NOT NULL DEFAULT 0,
  `last_micros` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_tasks` VALUES
('export',0,0,'',0,'2026-12-27 05:42:56.761682','2026-12-27 05:42:56.761682','2026-12-27 05:42:57.152545','2026-12-27 05:42:57.176494',1,0,0,0,23949,23949),
('feed',0,0,'',0,'2026-12-27 05:42:56.762643','2026-12-27 05:42:56.762643','2026-12-27 05:42:57.118572','2026-12-27 05:42:57.102674',1,1,0,0,3316,3316),
('paused',1,0,'',0,'2026-12-27 05:42:56.762095','2026-12-27 05:42:57.208749','1970-01-01 00:00:00.000000',NULL,0,0,0,0,0,0),
('payout',0,1,'CRON_TASK_FAILED',0,'2026-12-27 05:42:56.762947','2026-12-27 05:42:56.762947','2026-12-27 05:42:57.138634','2026-12-27 05:42:57.137074',2,0,1,0,6130,2061),
('slow',0,0,'',0,'2026-12-27 05:42:56.762450','2026-12-27 05:42:56.762450','2026-12-27 05:42:57.482774',NULL,0,0,0,0,0,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `belfry_users` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varchar(64) NOT NULL,
  `role` varchar(16) NOT NULL,
  `password_hash` varchar(255) NOT NULL,
  `password_version` bigint(20) NOT NULL DEFAULT 1,
  `created_at` datetime(6) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `belfry_users_name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `belfry_users` VALUES
(1,'admin','admin','$2a$10$qIOk9/BkPijy9I8VRTjUmO0w6won6cZ8WPYrVqDWprMSCA7F/b82y',1,'2026-12-27 05:42:56.861876'),
(2,'vera','viewer','$2a$10$OW8WpltNMSqmGFExfjDzzOY0NOp1NP2L7atF02nNLXLMkehMaIyhC',1,'2026-12-27 05:42:57.085579');
