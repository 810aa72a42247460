-- Writes Flink's own watermark beside each row, with the stock Iceberg sink.
-- flink.md says why it is written as it is. Run it with: sql-client.sh -f flink.sql

SET 'parallelism.default' = '2';
SET 'execution.checkpointing.interval' = '1 min';
SET 'execution.checkpointing.mode' = 'EXACTLY_ONCE';
SET 'execution.checkpointing.unaligned.enabled' = 'false';

CREATE CATALOG lake WITH (
  'type' = 'iceberg',
  'catalog-impl' = 'org.apache.iceberg.jdbc.JdbcCatalog',
  'uri' = 'jdbc:postgresql://localhost:5432/postgres?user=postgres',
  'warehouse' = 'file:///lake'
);

CREATE DATABASE IF NOT EXISTS lake.sales;

CREATE TABLE IF NOT EXISTS lake.sales.orders (
  id BIGINT,
  amount DECIMAL(12, 2),
  event_time TIMESTAMP_LTZ(6),
  flink_watermark TIMESTAMP_LTZ(6)
) WITH ('write.metadata.metrics.column.flink_watermark' = 'full');

CREATE TEMPORARY TABLE order_events (
  id BIGINT,
  amount DECIMAL(12, 2),
  event_time TIMESTAMP_LTZ(3),
  handled_at AS PROCTIME(),
  WATERMARK FOR event_time AS event_time - INTERVAL '2' MINUTE
) WITH (
  'connector' = 'kafka',
  'topic' = 'orders',
  'properties.bootstrap.servers' = 'localhost:9092',
  'scan.startup.mode' = 'earliest-offset',
  'format' = 'json',
  'json.timestamp-format.standard' = 'ISO-8601'
);

-- The inner query is there to shuffle, after which each subtask's watermark is the
-- lowest of all sources. It passes every row on at once, and keeps 256 counters.
INSERT INTO lake.sales.orders
SELECT id, amount, event_time, CURRENT_WATERMARK(event_time)
FROM (
  SELECT *, COUNT(*) OVER (
    PARTITION BY MOD(id, 256) ORDER BY handled_at ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ) AS seen
  FROM order_events
)
WHERE seen > 0;
