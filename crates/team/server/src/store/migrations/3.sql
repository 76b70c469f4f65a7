DROP TABLE unindexed_runs;
DROP INDEX verdicts_by_call;
ALTER TABLE verdicts DROP COLUMN judged_call;

-- Agents and schedules count their edits, so that a stale one is noticed.
UPDATE agents SET body = '{"agent":{"revision":1,' || substr(body, length('{"agent":{') + 1);
UPDATE agenda SET body = '{"revision":1,' || substr(body, 2);

-- The stream's log and the computers' answers hold things in their earlier form. One entry keeps the
-- log's numbers going, and has any page that reads it load everything again.
DELETE FROM changes WHERE number < (SELECT MAX(number) FROM changes AS later WHERE later.tenant = changes.tenant);
UPDATE changes SET body = '[{"type":"reset"}]';
DELETE FROM questions WHERE body NOT LIKE '%"answer":null}';

-- The notifications that are still to be sent. It holds no address.
CREATE TABLE outboxes (tenant TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL);
