DROP TABLE unindexed_runs;
DROP INDEX verdicts_by_call;
ALTER TABLE verdicts DROP COLUMN judged_call;

-- Agents and schedules count their edits, so that a stale one is noticed.
UPDATE agents SET body = '{"agent":{"revision":1,' || substr(body, length('{"agent":{') + 1);
UPDATE agenda SET body = '{"revision":1,' || substr(body, 2);
